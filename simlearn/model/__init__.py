"""`Model`: a fitted classifier that reads new items and can be saved."""
