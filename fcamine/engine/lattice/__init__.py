"""Kernels over a lattice: its generators and edges, its stability and its implications."""
