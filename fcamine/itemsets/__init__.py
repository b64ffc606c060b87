"""The functions that mine itemsets."""

from fcamine.itemsets.miners import (
    closed_itemsets,
    frequent_generators,
    frequent_itemsets,
    maximal_itemsets,
    minimal_rare_itemsets,
)
from fcamine.itemsets.streaming import count_itemsets, iter_itemsets
from fcamine.itemsets.transversals import minimal_transversals

__all__ = [
    "closed_itemsets",
    "count_itemsets",
    "frequent_generators",
    "frequent_itemsets",
    "iter_itemsets",
    "maximal_itemsets",
    "minimal_rare_itemsets",
    "minimal_transversals",
]
