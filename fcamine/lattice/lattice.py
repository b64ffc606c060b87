"""The `Lattice` that users hold: frames and answers in their own labels."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.bridge import IS_PANDAS_3, frame_of, itemset_frame
from fcamine.engine.grouping import group_of_each
from fcamine.engine.structs import blank
from fcamine.lattice.given import iceberg_from_closed
from fcamine.lattice.iceberg import Iceberg
from fcamine.lattice.questions import Questions
from fcamine.lattice.stability import stability_frame
from fcamine.lattice.whole import WithBottom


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

    def __init__(
        self, iceberg: Iceberg, is_whole: bool = False, allowed: np.ndarray | None = None
    ) -> None:
        self._iceberg = iceberg
        self._is_whole = is_whole
        self._allowed = allowed  # a mask of the data's items that were not excluded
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
        concepts = iceberg.concepts
        with iceberg.run("concepts") as run:
            return self._lend(itemset_frame(concepts, iceberg.labels, iceberg.n, run))

    @cached_property
    def generators(self) -> pd.DataFrame:
        """`support, itemsets, count, concept`, by concept and then by length."""
        iceberg = self._iceberg
        generators, starts = iceberg.generators
        with iceberg.run("generators") as run:
            concept = group_of_each(starts, run)
            concept = run.apply(np.positive, blank(len(concept)), concept)  # to int64
            frame = itemset_frame(generators, iceberg.labels, iceberg.n, run, concept=concept)
        return self._lend(frame)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`parent, child`, as int32, by child and then parent. The parent has fewer items."""
        starts, parent = self._iceberg.up
        with self._iceberg.run("edges") as run:
            child = group_of_each(starts, run)
        return self._lend(frame_of({"parent": parent, "child": child}))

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

    def closure(self, items: Iterable[Hashable] | Hashable) -> frozenset[Any]:
        """The items in every transaction that holds `items`: all items, if there is none.

        The itemset may be infrequent, unless the lattice is from `from_closed`. An unknown or
        excluded item raises ValueError.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> sorted(lattice.closure(["jam"]))
        ['jam', 'tea']
        """
        questions = self._questions
        return frozenset(questions.labels[questions.closure(questions.codes(items))])

    def support(self, items: Iterable[Hashable] | Hashable) -> float:
        """The fraction of the transactions that hold `items`, which are as in `closure`.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.support(["tea"])
        0.75
        """
        return self._questions.count(self._questions.codes(items)) / max(self._iceberg.n, 1)

    def concept(self, items: Iterable[Hashable] | Hashable) -> int:
        """The id of the closure of `items`. Below the threshold there is none: ValueError.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.concept(["tea"])
        1
        """
        return self._questions.concept(self._questions.codes(items))

    def extent(self, concept: int) -> pd.Index:
        """The labels of the rows that hold a concept's itemset, but for those of weight 0.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.extent(lattice.concept(["tea"])).tolist()
        [0, 1, 2]
        """
        return self._questions.extent(concept)

    def parents(self, concept: int) -> list[int]:
        """The ids of the next more general concepts, ascending.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.parents(lattice.concept(["jam"]))
        [1]
        """
        concept = self._questions.checked_id(concept)
        return self._iceberg.up.of(concept).tolist()

    def children(self, concept: int) -> list[int]:
        """The ids of the next more specific concepts in this lattice, ascending.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.children(0) == [lattice.concept(["tea"]), lattice.concept(["egg"])]
        True
        """
        concept = self._questions.checked_id(concept)
        return self._iceberg.down.of(concept).tolist()

    def meet(self, a: int, b: int) -> int:
        """The concept of the rows that both have. ValueError if it is below the threshold.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.meet(lattice.concept(["tea"]), lattice.concept(["egg"]))
        4
        """
        return self._questions.meet(a, b)

    def join(self, a: int, b: int) -> int:
        """The common generalisation: the concept of the items that both have.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.join(lattice.concept(["jam"]), lattice.concept(["egg"]))
        0
        """
        return self._questions.join(a, b)

    def stability(self) -> pd.DataFrame:
        """How little each concept depends on single transactions.

        Returns
        -------
        DataFrame
            By concept id. `delta` is the least count lost by adding an item, infrequent ones too
            (the whole count where there is none to add). `lower` and `upper` bound intensional
            stability: the share of the subsets of the extent that have the same intent.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.stability().head(2)
           delta  lower  upper
        0      1  0.375   0.50
        1      2  0.750   0.75
        """
        return self._stability.copy()

    def implications(
        self, basis: str = "canonical", *, metrics: Iterable[str] | str | None = None
    ) -> pd.DataFrame:
        """A basis of the rules without exception, in the columns of `rules`.

        An iceberg lattice gives those with a frequent premise, and a whole lattice all of them,
        with a confidence of 1 even at a count of 0. The empty premise is included.

        Parameters
        ----------
        basis : {"canonical", "direct"}
            The Duquenne-Guigues basis, which has the fewest implications; or the proper premises,
            each with what none of its subsets implies, which reach any closure in one pass.
        metrics : list of str or "all", optional
            As in `rules`.

        Examples
        --------
        >>> import fcamine as fm
        >>> lattice = fm.concept_lattice([{"tea", "jam"}, {"tea"}, {"tea"}, {"egg"}])
        >>> lattice.implications()[["antecedents", "consequents", "count"]]
          antecedents consequents  count
        0       {jam}       {tea}      1
        1  {egg, tea}       {jam}      0
        """
        from fcamine.rules.implications import implication_frame  # that package imports this one

        return implication_frame(self._iceberg, self._is_whole, basis, metrics)

    def plot(self, **options: Any) -> Any:
        """Draw the Hasse diagram, with the smaller itemsets above. Needs the extra `plot`.

        Parameters
        ----------
        labels : {"full", "reduced"}, default "full"
            "full" gives each concept its itemset, count, support and generators. "reduced" writes
            each item once, at the highest concept that has it, and each row at its own concept.
        max_concepts : int, default 40
            At most 300. A larger lattice shows its most frequent concepts, and a caption says so.
        around : collection of items, optional
            Show the closure of these items, with its parents and children.
        max_items, max_generators : int, default 12 and 3
            How many of each a box lists. With `max_generators=0` no generators are computed.
        wrap : int, default 34
            The most characters in a line.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure of the size that the text needs.

        Returns
        -------
        matplotlib.axes.Axes
            Save it with ``.figure.savefig(path)``.
        """
        from fcamine.pictures.hasse import plot_lattice

        return plot_lattice(self, **options)

    def to_networkx(self) -> Any:
        """The whole Hasse diagram as a `networkx.DiGraph`, with edges from parent to child.

        The nodes are the concept ids, with the attributes `itemset`, `count`, `support` and
        `generators`. Needs the extra `plot`.
        """
        from fcamine.pictures.graphs import to_networkx

        return to_networkx(self)

    def to_dot(self, **options: Any) -> str:
        """The Hasse diagram in Graphviz's DOT language, with the concept ids as node names.

        The options are those of `plot` without `ax`, but by default all concepts are written.
        """
        from fcamine.pictures.graphs import to_dot

        return to_dot(self, **options)

    def __repr__(self) -> str:
        from fcamine.pictures.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from fcamine.pictures.summary import as_html

        return as_html(self)

    def __copy__(self) -> Lattice:
        """Unlike a pickle, a copy shares the frames, so it must hold their originals too."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The computed parts travel. An executor belongs to its process, and stays behind."""
        state = self.__dict__ | {"_iceberg": _without_executor(self._iceberg), "_originals": []}
        state.pop("_questions", None)
        return state

    @cached_property
    def _questions(self) -> Questions:
        return Questions(self._iceberg, self._allowed)

    @cached_property
    def _stability(self) -> pd.DataFrame:
        return stability_frame(self._questions)

    def _lend(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame that users may change, though kernels go on reading the arrays behind it."""
        if not IS_PANDAS_3:
            return frame.copy()
        self._originals.append(frame)
        return frame.copy(deep=False)


def _without_executor(iceberg: Iceberg) -> Iceberg:
    iceberg = copy.copy(iceberg)
    iceberg.resources = dataclasses.replace(iceberg.resources, executor=None)
    if isinstance(iceberg, WithBottom):
        iceberg._frequent = _without_executor(iceberg.frequent)
    return iceberg
