"""Kernels for association rules. A rule is a pair of rows: its antecedent and its union."""
