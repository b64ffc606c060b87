"""Numba kernels and their scheduling: arrays in, arrays out."""
