"""What the box of a concept says: its itemset and generators, or its reduced labels."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.bridge import codes_of, itemset_column
from fcamine.errors import ResultTooLarge
from fcamine.frames import ItemsetArray
from fcamine.itemsets import minimal_transversals
from fcamine.matching import rows_holding
from fcamine.pictures.part import MANY, Part, itemsets_of
from fcamine.pictures.text import Line, item_names, names_of, percent, wrapped

if TYPE_CHECKING:
    from fcamine.lattice import Lattice

_GENERATOR_BYTES = 16 << 20
"""A box lists only the first few generators, so the search for one concept's stops here."""


@dataclass
class Labeller:
    """The options of `plot_lattice` that shape the text."""

    lattice: Lattice
    labels: str
    max_items: int
    max_generators: int
    wrap: int

    def __post_init__(self) -> None:
        options.choice("labels", self.labels, ("full", "reduced"))
        self.max_items = options.whole_number("max_items", self.max_items, 1)
        self.max_generators = options.whole_number("max_generators", self.max_generators, 0)
        self.wrap = options.whole_number("wrap", self.wrap, 8)
        self.iceberg = self.lattice._iceberg
        self.itemsets = itemsets_of(self.lattice)

    def boxes(self, part: Part) -> dict[int, list[Line]]:
        if self.labels == "reduced":
            return self._reduced(part)
        self._by_walk = len(part.parents) == len(self.itemsets) > MANY
        return {
            concept: self._set(self.itemsets[concept], "items")
            + self._support(concept)
            + self._generators(concept, parents)
            for concept, parents in part.parents.items()
        }

    def _set(self, items: frozenset[Hashable], style: str) -> list[Line]:
        return wrapped(item_names(items, self.max_items), style, self.wrap, "{}")

    def _support(self, concept: int) -> list[Line]:
        count = int(self.iceberg.concepts.counts[concept])
        return [Line(f"{count:,} ({percent(count / max(self.iceberg.n, 1))})", "measure")]

    def _generators(self, concept: int, parents: list[int]) -> list[Line]:
        if not self.max_generators:
            return []
        try:
            found = self._generators_of(concept, parents)
        except ResultTooLarge:
            if self._by_walk:
                raise
            return [Line("too many generators to list", "note")]
        first = list(found[: self.max_generators])
        ordered = sorted(first, key=lambda items: (len(items), item_names(items, len(items))))
        lines = [line for items in ordered for line in self._set(items, "note")]
        n_more = len(found) - len(first)
        return lines + [Line(f"… {n_more:,} more", "note")] * (n_more > 0)

    def _generators_of(self, concept: int, parents: list[int]) -> ItemsetArray:
        """Shortest first."""
        if self._by_walk:
            generators, starts = self.iceberg.classes
            column = itemset_column(generators.sets, self.iceberg.labels)
            return column[starts[concept] : starts[concept + 1]]
        faces = [self.itemsets[concept] - self.itemsets[parent] for parent in parents]
        found = minimal_transversals(faces, max_memory=_GENERATOR_BYTES, progress=False)
        return found["itemsets"].array

    def _reduced(self, part: Part) -> dict[int, list[Line]]:
        """Each item stands at the highest concept that has it, and each row at its own concept."""
        boxes, own_rows = {}, self._own_rows(list(part.parents))
        is_whole = self.lattice._is_whole and not part.caption and bool(own_rows)
        for concept, parents in part.parents.items():
            above = [self.itemsets[parent] for parent in parents if parent in part.parents]
            new = self.itemsets[concept].difference(*above)
            rows = own_rows.get(concept, [])
            boxes[concept] = (
                wrapped(item_names(new, self.max_items), "items", self.wrap)
                + ([] if is_whole else self._support(concept))
                + wrapped(names_of(rows, len(rows), self.max_items), "note", self.wrap)
            )
        return boxes

    def _own_rows(self, concepts: list[int]) -> dict[int, pd.Index]:
        """The labels of the rows that hold a concept's items and no other item of the lattice."""
        data = self.iceberg.transactions
        if data is None:
            return {}
        is_kept = np.zeros(len(data.labels), bool)
        is_kept[codes_of(data.labels, self.iceberg.labels.tolist())] = True
        lengths = np.diff(np.append(0, np.cumsum(is_kept[data.codes]))[data.offsets])
        if data.weights is not None:
            lengths[data.weights == 0] = -1
        shown = self.itemsets.take(concepts)
        starts, rows = rows_holding(data, shown, self.iceberg.resources)
        extents = np.split(rows, starts[1:-1])
        return {
            concept: data.index[extent[lengths[extent] == len(items)]]
            for concept, items, extent in zip(concepts, shown, extents, strict=False)
        }
