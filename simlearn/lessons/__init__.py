"""The papers' definitions and theorems as small live experiments: a module per lesson, and their registry."""
