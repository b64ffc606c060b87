"""Item labels: any hashable values, kept as they came and put in one canonical order."""

import dataclasses
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd


def object_array(values: Iterable[Any]) -> np.ndarray:
    """A new 1-D array with one cell for each value, even where the values are tuples."""
    return np.fromiter(values, dtype=object)


def label_index(labels: np.ndarray) -> pd.Index:
    """The labels as an index, without pandas turning [1, 2.5] into floats."""
    if pd.api.types.infer_dtype(labels, skipna=False) in ("string", "integer"):
        return pd.Index(labels.tolist())
    return pd.Index(labels, dtype=object, copy=True, tupleize_cols=False)


def canonical_codes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort distinct labels, leaving out missing values.

    Returns the new code of each label (-1 for a missing one) and the sorted labels.
    """
    present = np.flatnonzero(~pd.isna(labels))
    keys = labels[present].tolist()
    if set(map(type, keys)) not in ({str}, {int}):
        keys = list(map(_sort_key, keys))
    order = present[sorted(range(len(keys)), key=keys.__getitem__)]
    codes = np.full(len(labels), -1, np.int32)
    codes[order] = np.arange(len(order))
    return codes, labels[order]


def _sort_key(label: Any) -> tuple[Any, ...]:
    """A total order on labels of any types, which no hash seed or address affects."""
    if isinstance(label, str):
        return 1, label
    if isinstance(label, Real) and label == label:
        return 0, label
    if isinstance(label, tuple):
        return 2, [_sort_key(part) for part in label]
    if isinstance(label, frozenset):
        return 3, sorted(map(_sort_key, label))
    kind = type(label)
    if dataclasses.is_dataclass(kind):
        fields = [getattr(label, field.name) for field in dataclasses.fields(kind)]
        return 4, kind.__qualname__, _sort_key(tuple(fields))
    # The default repr is an address, so such labels stay in order of appearance.
    return 5, kind.__qualname__, "" if kind.__repr__ is object.__repr__ else repr(label)


def require_distinct(labels: pd.Index, what: str = "columns") -> None:
    """Refuse a repeated label, which would make two items look like one."""
    if not labels.is_unique:
        name = labels[labels.duplicated()].tolist()[0]
        raise ValueError(f"Two {what} are named {name!r}. Rename, merge or drop one of them.")
