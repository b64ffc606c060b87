"""Frames to CSV.

A line is a run of tokens: one for each plain cell and each item, and one that closes an itemset.
Each distinct token is formatted once, NumPy lays them out, and one join makes a block of text.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd

from fcamine.frames.array import ItemsetArray
from fcamine.frames.cells import to_text
from fcamine.frames.labels import object_array
from fcamine.frames.rows import Rows, blocks, offsets_of, ranges
from fcamine.frames.stored import SortedLabels, stored_columns

INDEX_PREFIX = "index:"
_N_ENDINGS = 3  # An itemset cell is filled, empty or missing.
_needs_quotes = re.compile(r'[",;\t\r\n]').search


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


class _Tokens(NamedTuple):
    """A column's part of each line: its items, if it has any, then one token with the delimiter.

    Both are positions in `texts`, since NumPy moves integers much faster than objects.
    """

    texts: np.ndarray
    last: np.ndarray
    items: np.ndarray | None = None
    offsets: np.ndarray | None = None


class _ColumnFormatter:
    def __init__(self, end: str, missing: str) -> None:
        self._end, self._missing = end, missing
        self._labels: SortedLabels | None = None

    def __call__(self, values: pd.Series) -> _Tokens:
        if isinstance(values.array, ItemsetArray):
            return self._itemsets(values.array.rows)
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            return self._numbers(values.to_numpy())
        texts = map(_quoted, map(to_text, values.tolist()))
        cells = object_array([(text or self._missing) + self._end for text in texts])
        return _Tokens(cells, np.arange(len(cells)))

    def _numbers(self, values: np.ndarray) -> _Tokens:
        # Compared by their bits, so that -0.0 keeps its sign and NaN gets a code.
        codes, bits = pd.factorize(values.view(f"u{values.itemsize}"))
        distinct = bits.view(values.dtype)
        texts = object_array(list(map(repr, distinct.tolist())))
        texts[distinct != distinct] = self._missing
        return _Tokens(texts + self._end, codes)

    def _itemsets(self, rows: Rows) -> _Tokens:
        if self._labels is None or self._labels.source is not rows.labels:
            self._labels = SortedLabels(rows.labels)
            texts = object_array([text.replace('"', '""') for text in self._labels.json])
            endings = object_array([']"', "[]", self._missing]) + self._end
            self._texts = np.concatenate([endings, "," + texts, '"[' + texts])
        rows = self._labels.sort(rows)
        empty = rows.lengths() == 0
        items = rows.codes.astype(np.intp) + _N_ENDINGS
        items[rows.offsets[:-1][~empty]] += len(rows.labels)
        texts = self._texts
        if len(texts) > len(items):  # A block must not cost as much as all the labels.
            texts = np.concatenate([texts[:_N_ENDINGS], texts.take(items)])
            items = np.arange(_N_ENDINGS, len(texts))
        return _Tokens(texts, empty.astype(np.intp) + rows.missing, items, rows.offsets)


def _line_offsets(n_rows: int, n_columns: int, item_offsets: Iterable[np.ndarray]) -> np.ndarray:
    """Return the number of tokens before each line."""
    return sum(item_offsets, offsets_of(np.full(n_rows, n_columns)))


def _join(columns: list[_Tokens]) -> str:
    item_offsets = (column.offsets for column in columns if column.offsets is not None)
    lines = _line_offsets(len(columns[0].last), len(columns), item_offsets)
    tokens = np.empty(lines[-1], dtype=np.intp)
    positions, base = lines[:-1], 0
    for column in columns:
        if column.items is not None and column.offsets is not None:
            tokens[ranges(positions, column.offsets)] = column.items + base
            positions = positions + np.diff(column.offsets)
        tokens[positions] = column.last + base
        positions, base = positions + 1, base + len(column.texts)
    return "".join(np.concatenate([column.texts for column in columns]).take(tokens).tolist())


def _header(frame: pd.DataFrame, index: bool) -> list[str]:
    names = frame.index.names if index else []
    levels = ["" if name is None else f"{INDEX_PREFIX}{name}" for name in names]
    if reserved := [name for name in frame.columns if name.startswith(INDEX_PREFIX)]:
        raise ValueError(f"Rename the column {reserved[0]!r}: {INDEX_PREFIX!r} marks the index")
    return [_quoted(name) for name in levels + list(map(to_text, frame.columns))]


def write_csv(frames: Iterable[pd.DataFrame], stream: TextIO, sep: str, index: bool) -> None:
    """Write the first frame's header and the rows of all."""
    formatters: list[_ColumnFormatter] = []
    for frame in frames:
        if not formatters:
            header = _header(frame, index)
            stream.write(sep.join(header) + "\n")
            # Readers skip a blank line, so a lone missing cell is written as a pair of quotes.
            missing = '""' if len(header) == 1 else ""
            formatters = [_ColumnFormatter(end, missing) for end in sep * (len(header) - 1) + "\n"]
        columns = stored_columns(frame, index)
        itemsets = (c.array.rows.offsets for c in columns if isinstance(c.array, ItemsetArray))
        for start, stop in blocks(_line_offsets(len(frame), len(columns), itemsets)):
            pairs = zip(formatters, columns, strict=True)
            stream.write(_join([tokens(column.iloc[start:stop]) for tokens, column in pairs]))
