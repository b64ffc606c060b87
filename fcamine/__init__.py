"""Closed itemsets, generators, iceberg lattices and non-redundant rules, from and to pandas."""
