"""Set operations, row by row. The second operand has as many rows as the first, or just one."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from fcamine.frames.rows import Rows, blocks, on_same_labels

KeyOperation = Callable[[np.ndarray, np.ndarray], np.ndarray]


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.intersect1d(a, b, assume_unique=True)


def symmetric_difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.setxor1d(a, b, assume_unique=True)


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return symmetric_difference(a, intersection(a, b))


def union(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sort(np.concatenate([a, difference(b, a)]))


def reversed_difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return difference(b, a)


def _held_by(row: Rows, labels: np.ndarray) -> np.ndarray:
    """Return which of the labels the single row holds."""
    items = frozenset(row.labels[row.codes])
    return np.fromiter(map(items.__contains__, labels), bool, len(labels))


def _combine_blocks(operation: KeyOperation, a: Rows, b: Rows) -> Iterator[Rows]:
    a, b = on_same_labels([a, b])
    width = max(len(a.labels), 1)
    for start, stop in blocks(a.offsets + b.offsets):
        keys = operation(a.slice(start, stop).keys(), b.slice(start, stop).keys())
        offsets = keys.searchsorted(np.arange(stop - start + 1) * width)
        codes = (keys % width).astype(np.promote_types(a.codes.dtype, b.codes.dtype))
        yield Rows.complete(offsets, codes, a.labels)


def combine(operation: KeyOperation, a: Rows, b: Rows) -> Rows:
    """Apply one of this module's operations. A row is missing where either operand is."""
    if len(a) == 0:
        return a
    missing = a.missing | b.missing
    if len(b) == 1 and operation in (intersection, difference):
        # Repeating a large set for every row would cost far more than the result.
        kept = _held_by(b, a.labels) == (operation is intersection)
        offsets = np.append(0, np.cumsum(a.sums(kept.astype(np.int64))))
        result = replace(a, offsets=offsets, codes=a.codes[kept[a.codes]])
    else:
        if len(b) != len(a):
            b = b.take(np.zeros(len(a), dtype=np.intp))
        result = Rows.concat(list(_combine_blocks(operation, a, b)))
    return result.take(np.where(missing, -1, np.arange(len(a)))) if missing.any() else result


def count_common(a: Rows, b: Rows) -> np.ndarray:
    """Return the size of each row's intersection."""
    if len(b) != 1:
        return combine(intersection, a, b).lengths()
    if len(a.codes) < len(a.labels):
        a = a.compact()
    return a.sums(_held_by(b, a.labels).astype(np.int32))


def compare(
    operation: Callable[[np.ndarray, np.ndarray], np.ndarray], a: Rows, b: Rows
) -> np.ndarray:
    """Apply ``==``, ``<=``, ``<``, ``>=`` or ``>`` as sets do. A missing row gives False."""
    common = count_common(a, b)
    a_has_more, b_has_more = a.lengths() > common, b.lengths() > common
    comparable = ~((a_has_more & b_has_more) | a.missing | b.missing)
    return comparable & operation(a_has_more, b_has_more)
