"""The order of rules by descending confidence, found by sorting plain integers.

The bits of a positive float rise with its value. With the low bits dropped and the row number put
in their place, one vectorised `sort` does the work of a stable `argsort`, several times faster.
"""

from __future__ import annotations

import threading
from functools import partial

import numpy as np

from fcamine.engine.bits import prefetch
from fcamine.engine.jit import kernel
from fcamine.engine.rules.pairs import Pairs
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets
from fcamine.engine.slicing import LONG
from fcamine.engine.structs import Floats, Int64s, blank

_ONE = np.float64(1).view(np.int64)
_MANTISSA_BITS = 52
_LOW = 0xFFFFFFFF
_AHEAD = 24
_MOST_ROOM = 1 << 21
_SORTED_AT_ONCE = 1 << 18


class Packer(threading.local):
    """Packs pairs into two words each, so that moving one touches one cache line."""

    def __init__(self, unions: Sets) -> None:
        self._unions, self._size, self._room = unions, 0, np.empty(0, np.int64)

    def pack(self, pairs: Pairs) -> tuple[Int64s, int]:
        """The records, and the number of items in their unions."""
        size = 2 * len(pairs.unions)
        if size > len(self._room):  # it grows, since large arrays are cheaper to fill
            self._room = blank(max(size, min(8 * self._size, _MOST_ROOM)))
        records, self._room = self._room[:size], self._room[size:]
        self._size += size
        return records, _pack(*pairs, self._unions.offsets, records)


@kernel
def _pack(
    antecedents: Int64s, unions: Int64s, counts: Int64s, offsets: Int64s, records: Int64s
) -> int:
    n_items = 0
    for i in range(len(unions)):
        records[2 * i], records[2 * i + 1] = antecedents[i] << 32 | unions[i], counts[i]
        n_items += offsets[unions[i] + 1] - offsets[unions[i]]
    return n_items


def rank_pairs(
    records: Int64s, antecedent_counts: Int64s, union_counts: Int64s, n: int, run: Run
) -> Pairs:
    """Packed pairs, unpacked in the stable order of descending confidence."""
    size = len(records) // 2
    confidences = blank(size, float)
    run.map_range(partial(_divide, records, antecedent_counts, union_counts, confidences), size)
    order = by_confidence(confidences, n, run)
    pairs = Pairs(confidences.view(np.int64), blank(size), order)
    run.map_range(partial(_unpack, records, *pairs), size)
    return pairs


@kernel
def _divide(
    records: Int64s, bases: Int64s, counts: Int64s, confidences: Floats, start: int, stop: int
) -> None:
    for i in range(start, stop):
        confidences[i] = counts[records[2 * i] & _LOW] / bases[records[2 * i] >> 32]


@kernel
def _unpack(
    records: Int64s, antecedents: Int64s, unions: Int64s, order: Int64s, start: int, stop: int
) -> None:
    """Each place in `order` takes the consequent's count once it is read."""
    for i in range(start, stop):
        prefetch(records, 2 * order[min(i + _AHEAD, stop - 1)])
        rows, order[i] = records[2 * order[i]], records[2 * order[i] + 1]
        antecedents[i], unions[i] = rows >> 32, rows & _LOW


def by_confidence(confidences: Floats, n: int, run: Run) -> Int64s:
    """The stable order of fractions in (0, 1] with denominators up to `n`."""
    # Two such fractions that differ do so by 1 / n ** 2 or more, which the remaining bits show.
    bits, shift = confidences.view(np.int64), max(0, _MANTISSA_BITS - 2 * n.bit_length())
    row_bits = len(bits).bit_length()
    digit_bits = 63 - row_bits
    order, n_bits = _by_digit(bits, shift, row_bits, run)
    for higher in range(shift + digit_bits, shift + n_bits, digit_bits):
        order = order[_by_digit(bits[order], higher, row_bits, run)[0]]
    return order


def _by_digit(bits: Int64s, shift: int, row_bits: int, run: Run) -> tuple[Int64s, int]:
    """The order by the digit from bit `shift` on, and how many bits from there on are in use."""
    packed = blank(len(bits))
    used = run.map_range(partial(_pack_digits, bits, shift, row_bits, packed), len(bits), LONG)
    parts = [packed]
    while len(parts[0]) > _SORTED_AT_ONCE and len(parts) < run.n_jobs:
        parts = [
            half
            for halves in run.each(lambda p: run.call(_halve, len(p), p), parts)
            for half in halves
        ]
    run.each(lambda part: run.call(part.sort, len(part)), parts)
    return run.apply(np.bitwise_and, packed, packed, (1 << row_bits) - 1), max(used).bit_length()


@kernel
def _pack_digits(
    bits: Int64s, shift: int, row_bits: int, packed: Int64s, start: int, stop: int
) -> int:
    used = 0
    for row in range(start, stop):
        key = (_ONE - bits[row]) >> shift
        packed[row] = (key & ((1 << 63 - row_bits) - 1)) << row_bits | row
        used |= key
    return used


def _halve(values: Int64s) -> list[Int64s]:
    values.partition(len(values) // 2)
    return np.split(values, [len(values) // 2])
