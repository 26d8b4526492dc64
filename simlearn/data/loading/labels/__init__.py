"""Finding each item's label, group and side of the split."""
