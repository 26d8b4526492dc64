"""Held-out folds, the predictions made on them, and what those prove."""
