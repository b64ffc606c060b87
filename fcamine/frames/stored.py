"""What the file formats share: labels as JSON, and the columns that results are known to have."""

import json
import math
import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fcamine.frames.labels import label_order, object_array
from fcamine.frames.rows import Rows

ITEMSET_COLUMNS = frozenset({"itemsets", "antecedents", "consequents"})

# A spreadsheet that splits on another delimiter than the file's would start a cell here.
_BEFORE_FORMULA = re.compile(r"[,;](?= *[=+\-@])")
_json_string = json.JSONEncoder(ensure_ascii=False).encode


def stored_columns(frame: pd.DataFrame, index: bool) -> list[pd.Series]:
    """Return the levels of the index, if it is stored, and then the columns."""
    levels = range(frame.index.nlevels if index else 0)
    ids = [pd.Series(frame.index.get_level_values(level)) for level in levels]
    return ids + [column for _, column in frame.items()]


def plain(label: Any) -> Any:
    """Return the built-in value of a NumPy number, bool or string, and anything else as it is."""
    return label.item() if isinstance(label, np.generic) and label.dtype.kind in "biufU" else label


def to_json(label: Hashable) -> str:
    """Return the JSON from which `from_json` gives back an equal label of the same type."""
    value = plain(label)
    if type(value) is str:
        return _BEFORE_FORMULA.sub(lambda match: f"\\u{ord(match[0]):04x}", _json_string(value))
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)
    if type(value) is bool or value is None:
        return json.dumps(value)
    if type(value) is tuple:
        return "[" + ",".join(map(to_json, value)) + "]"
    raise TypeError(
        f"Cannot store {label!r}, of type {type(label).__name__}: a file holds strings, integers, "
        "finite floats, booleans, None and tuples of these. Convert it first, with str for example"
    )


def from_json(value: Any) -> Hashable:
    """Return the label for a parsed JSON value."""
    if isinstance(value, dict):
        raise ValueError(f"{value} is no item")
    return tuple(map(from_json, value)) if isinstance(value, list) else value


class SortedLabels:
    """The labels of a column in their stored order, worked out once for all its batches."""

    def __init__(self, source: np.ndarray) -> None:
        order = label_order(source)
        self.source, self.labels, self._ranks = source, source[order], np.argsort(order)

    @cached_property
    def json(self) -> np.ndarray:
        return object_array(list(map(to_json, self.labels)))

    def sort(self, rows: Rows) -> Rows:
        """Return rows over the source labels with each row's items in this order."""
        return rows.recoded(self._ranks, self.labels).with_sorted_codes()


def without_repeats(rows: Rows) -> Rows:
    """Return rows that were read from a file, where nothing kept an item from being repeated."""
    rows = rows.with_sorted_codes()
    is_new = np.append(True, rows.codes[1:] != rows.codes[:-1])[: len(rows.codes)]
    is_new[rows.offsets[:-1][rows.lengths() > 0]] = True
    repeats = np.flatnonzero(~is_new)
    offsets = rows.offsets - repeats.searchsorted(rows.offsets)
    return replace(rows, offsets=offsets, codes=rows.codes[is_new])
