"""The order of rules by descending confidence.

A counting sort deals the rules into narrow *bands* of confidence, and the threads then sort a few
bands at a time, within their caches. The bits of a positive float rise with its value. With the low
bits dropped and the row number put in their place, one vectorised `sort` does the work of a stable
`argsort`, several times faster.
"""

from __future__ import annotations

import itertools
import math
import threading
from dataclasses import dataclass, field

import numpy as np

from fcamine.engine.bits import prefetch
from fcamine.engine.jit import inline, kernel
from fcamine.engine.rules.pairs import Pairs
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets
from fcamine.engine.structs import Floats, Int32s, Int64s, Struct, blank

SORTED_AT_ONCE = 1 << 16
_N_BANDS = 1024
"""Band 0 is a confidence of exactly 1. The others share the rest of the range evenly."""
_ONE = np.float64(1).view(np.int64)
_MANTISSA_BITS = 52
_LOW = 0xFFFFFFFF
_MOST_ROOM = 1 << 21


@dataclass
class Pile:
    """Pairs as records of two words, so that moving one touches one cache line."""

    pieces: list[tuple[Int64s, Int32s]] = field(default_factory=list)
    """Records, and the band of each."""
    sizes: Int64s = field(default_factory=lambda: np.zeros(_N_BANDS, np.int64))
    """The number of pairs in each band."""


class _Sides(Struct):
    antecedent_counts: Int64s
    union_counts: Int64s
    union_offsets: Int64s
    bands_per_unit: float


class Ranker(threading.local):
    """Threads add pairs to piles, each from room of its own. The piles are then ranked together."""

    def __init__(self, antecedents: Itemsets, unions: Itemsets, min_confidence: float) -> None:
        self._sides = _Sides(
            antecedent_counts=antecedents.counts,
            union_counts=unions.counts,
            union_offsets=unions.sets.offsets,
            bands_per_unit=_N_BANDS / max(1 - min_confidence, 1e-9),
        )
        self._size, self._room = 0, np.empty(0, np.int64)

    def add(self, pairs: Pairs, pile: Pile) -> int:
        """Returns the number of items in their unions."""
        n_pairs = len(pairs.unions)
        size = 2 * n_pairs + (n_pairs + 1) // 2
        if size > len(self._room):  # it grows, since large arrays are cheaper to fill
            self._room = blank(max(size, min(8 * self._size, _MOST_ROOM)))
        piece = self._room[: 2 * n_pairs], self._room[2 * n_pairs : size].view(np.int32)[:n_pairs]
        pile.pieces.append(piece)
        self._size, self._room = self._size + size, self._room[size:]
        return _pack(self._sides, *pairs, *piece, pile.sizes)

    def rank(self, piles: list[Pile], n: int, run: Run) -> Pairs:
        """The pairs in the stable order of descending confidence. This empties the piles."""
        sides, (records, starts) = self._sides, _by_band(piles, run)
        size = int(starts[-1])
        pairs = Pairs(blank(size), blank(size), blank(size))

        def sort(start: int, stop: int) -> None:
            own = records[2 * start : 2 * stop]
            if stop <= starts[1]:
                order = np.arange(stop - start)
            else:
                _divide(sides, own, confidences := np.empty(stop - start))
                order = by_confidence(confidences, n)
            _unpack(own, order, *(column[start:stop] for column in pairs))
            run.charge(0)

        # The first band has only exact rules, so it can be cut anywhere.
        even = np.arange(0, size, SORTED_AT_ONCE)
        cuts = np.where(even < starts[1], even, starts[np.searchsorted(starts, even)])
        parts = list(itertools.pairwise(sorted({*cuts.tolist(), size})))
        efforts = [(stop - start) * (stop > starts[1]) for start, stop in parts]
        run.each(lambda part: run.call(sort, part[1] - part[0], *part), parts, efforts)
        return pairs


def _by_band(piles: list[Pile], run: Run) -> tuple[Int64s, Int64s]:
    """All records by band, and where the bands start."""
    sizes = np.array([pile.sizes for pile in piles])
    starts = np.append(0, sizes.sum(axis=0).cumsum())
    places, records = starts[:-1] + sizes.cumsum(axis=0) - sizes, blank(2 * starts[-1])

    def deal(i: int) -> None:
        for piece in piles[i].pieces:
            _deal(*piece, places[i], records)
            run.charge(0)

    run.each(deal, range(len(piles)))
    piles.clear()
    return records, starts


def by_confidence(confidences: Floats, n: int) -> Int64s:
    """The stable order of fractions in (0, 1] with denominators up to `n`."""
    # Two such fractions that differ do so by 1 / n ** 2 or more, which the remaining bits show.
    bits, shift = confidences.view(np.int64), max(0, _MANTISSA_BITS - 2 * n.bit_length())
    row_bits = len(bits).bit_length()
    digit_bits = 63 - row_bits
    order, n_bits = _by_digit(bits, shift, row_bits)
    for higher in range(shift + digit_bits, shift + n_bits, digit_bits):
        order = order[_by_digit(bits[order], higher, row_bits)[0]]
    return order


def _by_digit(bits: Int64s, shift: int, row_bits: int) -> tuple[Int64s, int]:
    """The order by the digit from bit `shift` on, and how many bits from there on are in use."""
    packed = np.empty_like(bits)
    used = _pack_digits(bits, shift, row_bits, packed)
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed, used.bit_length()


@kernel
def _pack_digits(bits: Int64s, shift: int, row_bits: int, packed: Int64s) -> int:
    used = 0
    for row in range(len(bits)):
        key = (_ONE - bits[row]) >> shift
        packed[row] = (key & ((1 << 63 - row_bits) - 1)) << row_bits | row
        used |= key
    return used


@inline
def _confidence(sides: _Sides, rows: int) -> float:
    return sides.union_counts[rows & _LOW] / sides.antecedent_counts[rows >> 32]


@kernel
def _pack(
    sides: _Sides,
    antecedents: Int64s,
    unions: Int64s,
    counts: Int64s,
    records: Int64s,
    bands: Int32s,
    sizes: Int64s,
) -> int:
    n_items = 0
    for i in range(len(unions)):
        records[2 * i] = rows = antecedents[i] << 32 | unions[i]
        records[2 * i + 1] = counts[i]
        band = math.ceil((1.0 - _confidence(sides, rows)) * sides.bands_per_unit)
        bands[i] = min(band, _N_BANDS - 1)
        n_items += sides.union_offsets[unions[i] + 1] - sides.union_offsets[unions[i]]
    for i in range(len(bands)):
        sizes[bands[i]] += 1
    return n_items


@kernel
def _deal(piece: Int64s, bands: Int32s, places: Int64s, records: Int64s) -> None:
    for i in range(len(bands)):
        place = 2 * places[bands[i]]
        places[bands[i]] += 1
        prefetch(records, place + 16)
        records[place], records[place + 1] = piece[2 * i], piece[2 * i + 1]


@kernel
def _divide(sides: _Sides, records: Int64s, confidences: Floats) -> None:
    for i in range(len(confidences)):
        confidences[i] = _confidence(sides, records[2 * i])


@kernel
def _unpack(
    records: Int64s, order: Int64s, antecedents: Int64s, unions: Int64s, counts: Int64s
) -> None:
    for i in range(len(order)):
        rows, counts[i] = records[2 * order[i]], records[2 * order[i] + 1]
        antecedents[i], unions[i] = rows >> 32, rows & _LOW
