"""Closed itemsets, generators, iceberg lattices and non-redundant rules, from and to pandas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcamine.data import Transactions as Transactions
    from fcamine.data import read as read
    from fcamine.errors import ResultTooLarge as ResultTooLarge
    from fcamine.frames import read_result as read_result
    from fcamine.frames import write as write
    from fcamine.itemsets import *  # noqa: F403
    from fcamine.lattice import *  # noqa: F403
    from fcamine.patterns import *  # noqa: F403
    from fcamine.pictures.rules import plot_rule_graph as plot_rule_graph
    from fcamine.pictures.rules import plot_rules as plot_rules
    from fcamine.pictures.thresholds import plot_thresholds as plot_thresholds
    from fcamine.rules import association_rules as association_rules

__version__ = "0.1.0"

# Names load on first use, so that the command line can answer --help without pandas or Numba.
_HOMES = {
    "data": ["Transactions", "read"],
    "errors": ["ResultTooLarge"],
    "frames": ["read_result", "write"],
    "itemsets": [
        "closed_itemsets",
        "count_itemsets",
        "frequent_generators",
        "frequent_itemsets",
        "iter_itemsets",
        "maximal_itemsets",
        "minimal_rare_itemsets",
        "minimal_transversals",
    ],
    "lattice": ["Lattice", "concept_lattice", "iceberg_lattice"],
    "pictures.rules": ["plot_rule_graph", "plot_rules"],
    "pictures.thresholds": ["plot_thresholds"],
    "patterns": [
        "closed_geographs",
        "closed_motifs",
        "closed_patterns",
        "motif_occurrences",
        "read_fasta",
    ],
    "rules": ["association_rules"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'fcamine' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"fcamine.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
