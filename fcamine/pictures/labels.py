"""What the box of a concept says: its itemset and generators, or its reduced labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from fcamine import options
from fcamine.bridge import itemset_column
from fcamine.errors import ResultTooLarge
from fcamine.frames import ItemsetArray
from fcamine.frames.rows import offsets_of, ranges
from fcamine.itemsets import minimal_transversals
from fcamine.matching import row_lengths, rows_holding
from fcamine.pictures.part import MANY, Part, itemsets_of
from fcamine.pictures.text import Line, abridged, name_of, names_in, percent, wrapped

if TYPE_CHECKING:
    from fcamine.lattice import Lattice

_GENERATOR_BYTES = 16 << 20
"""A box lists only the first few generators, so the search for one concept's stops here."""


@dataclass
class Labeller:
    """The options of `Lattice.plot` that shape the text."""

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
        shown = self.itemsets.take(list(part.parents))
        make = self._reduced if self.labels == "reduced" else self._full
        return dict(zip(part.parents, make(part, shown), strict=True))

    def _full(self, part: Part, shown: ItemsetArray) -> Iterator[list[Line]]:
        parts = zip(names_in(shown), self._supports(part), self._generators(part), strict=True)
        return ([*self._set(names, "items"), support, *notes] for names, support, notes in parts)

    def _set(self, names: list[str], style: str, brackets: str = "{}") -> list[Line]:
        return wrapped(abridged(names, self.max_items), style, self.wrap, brackets)

    def _supports(self, part: Part) -> list[Line]:
        counts, n = self.iceberg.concepts.counts[list(part.parents)].tolist(), self.iceberg.n
        lines = {c: Line(f"{c:,} ({percent(c / max(n, 1))})", "measure") for c in set(counts)}
        return [lines[count] for count in counts]

    def _generators(self, part: Part) -> Iterable[list[Line]]:
        if not self.max_generators:
            return [[]] * len(part.parents)
        if len(part.parents) == len(self.itemsets) > MANY:
            return self._generators_of_all()
        return map(self._generators_of, part.parents, part.parents.values())

    def _generators_of_all(self) -> Iterator[list[Line]]:
        (sets, _), starts = self.iceberg.generators
        sizes = np.diff(starts)
        first = ranges(starts[:-1], offsets_of(np.minimum(sizes, self.max_generators)))
        names = names_in(itemset_column(sets, self.iceberg.labels).take(first))
        return (self._notes(islice(names, min(n, self.max_generators)), n) for n in sizes.tolist())

    def _generators_of(self, concept: int, parents: list[int]) -> list[Line]:
        faces = [self.itemsets[concept] - self.itemsets[parent] for parent in parents]
        try:
            found = minimal_transversals(faces, max_memory=_GENERATOR_BYTES, progress=False)
        except ResultTooLarge:
            return [Line("too many generators to list", "note")]
        return self._notes(names_in(found["itemsets"].array[: self.max_generators]), len(found))

    def _notes(self, shortest: Iterable[list[str]], n_generators: int) -> list[Line]:
        in_order = sorted(shortest, key=lambda names: (len(names), names))
        lines = [line for names in in_order for line in self._set(names, "note")]
        n_more = n_generators - self.max_generators
        return [*lines, Line(f"… {n_more:,} more", "note")] if n_more > 0 else lines

    def _reduced(self, part: Part, shown: ItemsetArray) -> Iterator[list[Line]]:
        """Each item stands at the highest concept that has it, and each row at its own concept."""
        itemsets = dict(zip(part.parents, shown, strict=True))
        new = ItemsetArray.from_sets(
            itemsets[concept].difference(*(itemsets.get(parent, ()) for parent in parents))
            for concept, parents in part.parents.items()
        )
        has_all_rows = self.lattice._is_whole and not part.caption
        parts = zip(names_in(new), self._supports(part), self._own_rows(shown), strict=True)
        for names, support, rows in parts:
            measures = [] if has_all_rows else [support]
            yield self._set(names, "items", "") + measures + wrapped(rows, "note", self.wrap)

    def _own_rows(self, shown: ItemsetArray) -> Iterator[list[str]]:
        """The names of the rows that hold a concept's items and no other item of the lattice."""
        data = self.iceberg.transactions
        if data is None:
            yield from [[]] * len(shown)
            return
        lengths = row_lengths(data, self.iceberg.labels)
        starts, holders = rows_holding(data, shown, self.iceberg.resources)
        for length, start, stop in zip(shown.rows.lengths(), starts, starts[1:], strict=False):
            own = holders[start:stop][lengths[holders[start:stop]] == length]
            labels = data.index[own[: self.max_items]] if len(own) else ()
            yield abridged(list(map(name_of, labels)), self.max_items, len(own))
