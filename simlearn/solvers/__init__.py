"""Optimisation on plain arrays. Nothing here knows what a similarity is."""
