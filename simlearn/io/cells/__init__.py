"""Rows of cells, from delimited text or a sheet, and how to tell what they hold."""
