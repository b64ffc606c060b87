"""The cells of a delimited file or a worksheet, before any layout is assumed."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice

import numpy as np
import pandas as pd

from fcamine.data.csr import rows_of
from fcamine.frames.labels import object_array

BLANK = 0
BATCH_ROWS = 512
# No-break spaces, the zero-width space, and the byte-order mark that joined files keep inside.
INVISIBLE = {0xA0: " ", 0x202F: " ", 0x200B: "", 0xFEFF: ""}


@dataclass
class Sheet:
    """Ragged rows of cells. Each distinct text is stored, and later interpreted, only once.

    Row r starts on ``lines[r]`` of the file and holds ``texts[cells[offsets[r]:offsets[r + 1]]]``.
    With `is_padded`, a row is understood to go on in blanks.
    """

    offsets: np.ndarray
    cells: np.ndarray
    texts: np.ndarray
    lines: np.ndarray
    is_padded: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> np.ndarray:
        return self.cells[self.offsets[row] : self.offsets[row + 1]]

    def column(self, position: int, rows: np.ndarray) -> np.ndarray:
        """One cell of each of these rows, blank where the row is too short."""
        cells = self.cells.take(self.offsets[rows] + position, mode="clip")
        return np.where(position < self.lengths[rows], cells, BLANK)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of cells in each row."""
        return np.diff(self.offsets)

    @cached_property
    def _filled_cells(self) -> tuple[np.ndarray, np.ndarray]:
        positions = np.flatnonzero(self.cells != BLANK)
        return positions, np.searchsorted(positions, self.offsets)

    @cached_property
    def filled(self) -> np.ndarray:
        """The number of cells in each row that are not blank."""
        return np.diff(self._filled_cells[1])

    @cached_property
    def extents(self) -> np.ndarray:
        """The length of each row without its trailing blanks."""
        positions, bounds = self._filled_cells
        used = self.filled > 0
        extents = np.zeros(len(self), np.int64)
        extents[used] = positions[bounds[1:][used] - 1] + 1 - self.offsets[:-1][used]
        return extents


def make_sheet(rows: Iterable[Sequence[str]], first_line: int, *, multiline: bool) -> Sheet:
    """Store the rows. With `multiline`, a line break in a cell takes a line of the file."""
    code_of: dict[str, int] = defaultdict(count(1).__next__, {"": BLANK})
    lengths: list[int] = []
    pieces = [np.empty(0, np.int32)]
    for batch in _batches(iter(rows)):
        lengths.extend(map(len, batch))
        pieces.append(np.fromiter(map(code_of.__getitem__, chain.from_iterable(batch)), np.int32))
    offsets, cells = np.cumsum([0, *lengths]), np.concatenate(pieces)

    lines = first_line + np.arange(len(lengths))
    breaks = np.array([text.count("\n") for text in code_of])
    if multiline and breaks.any():
        extra = np.bincount(rows_of(np.diff(offsets)), breaks[cells], len(lines)).astype(np.int64)
        lines += np.cumsum(extra) - extra
    new_codes, texts = pd.factorize(object_array(map(tidy, code_of)))
    return Sheet(offsets, new_codes.astype(np.int32)[cells], texts, lines)


def tidy(text: str) -> str:
    """One spelling for texts that look the same: plain inner spaces, and composed accents."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(INVISIBLE).strip())


def without(sheet: Sheet, missing: Collection[str]) -> Sheet:
    """The sheet with these texts made blank."""
    is_missing = pd.Index(sheet.texts, dtype=object).isin([tidy(text) for text in missing])
    cells = np.where(is_missing[sheet.cells], BLANK, sheet.cells)
    return replace(sheet, cells=cells)


def _batches(rows: Iterator[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    while batch := list(islice(rows, BATCH_ROWS)):
        yield batch
