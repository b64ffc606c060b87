"""Exact merge keys.

pandas asks each side of a merge for its keys without showing it the other side, so the sides need
a numbering of labels that they already share.
"""

from __future__ import annotations

import threading
import weakref
from collections import defaultdict
from collections.abc import Hashable
from itertools import count
from typing import ClassVar

import numpy as np

from fcamine.frames.labels import label_order
from fcamine.frames.rows import Rows


class Numbering:
    """A number for each label met so far. It lasts while any column that used it holds it."""

    _alive: ClassVar[weakref.WeakSet[Numbering]] = weakref.WeakSet()
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)

    @classmethod
    def shared(cls) -> Numbering:
        with cls._lock:
            numbering = next(iter(cls._alive), None) or cls()
            cls._alive.add(numbering)
            return numbering

    def keys(self, rows: Rows) -> np.ndarray:
        """Return each row as bytes: its length and its sorted numbers. NaN where it is missing."""
        rows = rows.compact()
        order = label_order(rows.labels)
        numbers = np.empty(len(order), dtype=np.int32)
        with self._lock:
            numbers[order] = list(map(self._numbers.__getitem__, rows.labels[order]))
        keys = np.empty(len(rows), dtype=object)
        for positions, matrix in rows.by_length():
            words = np.empty((len(matrix), matrix.shape[1] + 1), dtype=">u4")
            words[:, 0] = matrix.shape[1]
            words[:, 1:] = np.sort(numbers[matrix], axis=1)
            keys[positions] = words.view(f"V{words[0].nbytes}").ravel().astype(object)
        keys[rows.missing] = np.nan
        return keys
