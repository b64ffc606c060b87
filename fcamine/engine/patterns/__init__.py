"""Kernels that encode other kinds of pattern as items, and decode what the walk finds."""
