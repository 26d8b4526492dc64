"""The role of each column of a table."""
