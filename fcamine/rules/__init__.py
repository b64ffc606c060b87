"""Association rules: their bases, their pruning and their metrics."""

from fcamine.rules.association import association_rules

__all__ = ["association_rules"]
