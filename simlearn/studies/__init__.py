"""Held-out experiments on a dataset. Each gives a frozen result that a page, the command line or a notebook shows."""
