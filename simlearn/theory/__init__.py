"""The papers' definitions of a good similarity, on arrays."""
