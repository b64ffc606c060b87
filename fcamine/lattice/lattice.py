"""The `Lattice` that users hold: frames and answers in their own labels."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from fcamine import options
from fcamine.bridge import itemset_frame
from fcamine.engine.grouping import group_of_each
from fcamine.lattice.given import iceberg_from_closed
from fcamine.lattice.iceberg import Iceberg

_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3


class Lattice:
    """Closed itemsets, their generators and their Hasse diagram.

    Get one from `iceberg_lattice`, `concept_lattice` or `Lattice.from_closed`. Each part is
    computed when first asked for, and once.

    Examples
    --------
    >>> import fcamine as fm
    >>> lattice = fm.iceberg_lattice([{"tea", "jam"}, {"tea"}, {"egg"}], min_count=1)
    >>> lattice.edges
       parent  child
    0       0      1
    1       0      2
    2       1      3
    """

    def __init__(self, iceberg: Iceberg, is_whole: bool = False) -> None:
        self._iceberg = iceberg
        self._is_whole = is_whole
        self._originals: list[pd.DataFrame] = []

    @classmethod
    def from_closed(
        cls,
        frame: pd.DataFrame,
        n_transactions: int,
        *,
        n_jobs: int | None = None,
        progress: bool | None = None,
        max_memory: int | None = None,
    ) -> Lattice:
        """Build the lattice from the frequent closed itemsets alone, without the data.

        Parameters
        ----------
        frame : DataFrame
            All frequent closed itemsets at some threshold: `itemsets`, and `count` or `support`.
        n_transactions : int
            The number of transactions that they were mined from.
        n_jobs, progress, max_memory
            As in `closed_itemsets`.

        Examples
        --------
        >>> import fcamine as fm
        >>> closed = fm.closed_itemsets([{"tea", "jam"}, {"tea"}, {"egg"}], min_count=1)
        >>> len(fm.Lattice.from_closed(closed, 3).edges)
        3
        """
        n = options.whole_number("n_transactions", n_transactions, 0)
        resources = options.resources(n_jobs, None, progress, max_memory)
        return cls(iceberg_from_closed(frame, n, resources))

    @cached_property
    def concepts(self) -> pd.DataFrame:
        """`support, itemsets, count` by descending count. The index is the concept id."""
        iceberg = self._iceberg
        return self._lend(itemset_frame(iceberg.concepts, iceberg.labels, iceberg.n))

    @cached_property
    def generators(self) -> pd.DataFrame:
        """`support, itemsets, count, concept`, by concept and then by length."""
        iceberg = self._iceberg
        generators, starts = iceberg.classes
        with iceberg.run("generators") as run:
            concept = group_of_each(starts, run)
        return self._lend(itemset_frame(generators, iceberg.labels, iceberg.n, concept=concept))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`parent, child`, by child and then by parent. The parent has the smaller itemset."""
        starts, parent = self._iceberg.up
        with self._iceberg.run("edges") as run:
            child = group_of_each(starts, run)
        return self._lend(pd.DataFrame({"parent": parent, "child": child}, copy=False))

    def rules(
        self,
        min_confidence: float = 0.8,
        *,
        basis: str = "mnr",
        targets: Iterable[Hashable] | None = None,
        min_lift: float | None = None,
        min_improvement: float | None = None,
        max_antecedent_length: int | None = None,
        allow_empty_antecedent: bool = False,
        metrics: Iterable[str] | str | None = None,
    ) -> pd.DataFrame:
        """Association rules: by default the minimal non-redundant ones.

        The options and the columns are those of `association_rules`. Each call reuses the parts
        of the lattice that earlier ones built.

        Examples
        --------
        >>> from fcamine.lattice import iceberg_lattice
        >>> lattice = iceberg_lattice([{"tea", "jam"}, {"tea"}, {"egg"}], min_count=1)
        >>> lattice.rules(min_confidence=0.5)[["antecedents", "consequents", "confidence"]]
          antecedents consequents  confidence
        0       {jam}       {tea}         1.0
        1       {tea}       {jam}         0.5
        """
        from fcamine.rules.frames import rule_frame  # that package imports this one
        from fcamine.rules.options import RuleOptions

        chosen = RuleOptions(
            min_confidence=min_confidence,
            basis=basis,
            targets=targets,
            min_lift=min_lift,
            min_improvement=min_improvement,
            max_antecedent_length=max_antecedent_length,
            allow_empty_antecedent=allow_empty_antecedent,
            metrics=metrics,
        )
        return rule_frame(self._iceberg, chosen)

    def plot(self, **options: Any) -> Any:
        """Draw the Hasse diagram with Matplotlib."""
        from fcamine.pictures.hasse import plot_lattice

        return plot_lattice(self, **options)

    def to_networkx(self) -> Any:
        """The Hasse diagram as a NetworkX graph."""
        from fcamine.pictures.graphs import to_networkx

        return to_networkx(self)

    def to_dot(self, **options: Any) -> str:
        """The Hasse diagram in Graphviz's DOT language."""
        from fcamine.pictures.graphs import to_dot

        return to_dot(self, **options)

    def __repr__(self) -> str:
        from fcamine.pictures.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from fcamine.pictures.summary import as_html

        return as_html(self)

    def _lend(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame that users may change, though kernels go on reading the arrays behind it."""
        if not _COPIES_ON_WRITE:
            return frame.copy()
        self._originals.append(frame)
        return frame.copy(deep=False)
