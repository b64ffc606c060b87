"""The counts of consequents, with a cache in front of the climb to their closures.

Many rules share a consequent. Its signature is the difference of two others, and where that tells
all of its items, the cache can answer exactly without the set being written out.
"""

from __future__ import annotations

import threading

import numpy as np

from fcamine.engine.bits import (
    BLOCK,
    GOLDEN,
    broadcast,
    equal,
    load,
    popcounts,
    prefetch,
    shift_right,
    sign_bits,
    store,
    total,
)
from fcamine.engine.jit import kernel
from fcamine.engine.rules.closures import (
    OWN_BITS,
    SIGNATURE_BITS,
    Closures,
    closures_within,
    new_probe,
    signature_of,
)
from fcamine.engine.rules.differences import differences
from fcamine.engine.rules.pairs import BATCH_SIZE, Pairs
from fcamine.engine.sets import Sets
from fcamine.engine.structs import Int64s, Struct, aligned, blank

_LINE = 8
"""Words in a line of the cache: a signature, and then a count."""
_MOST_LINE_BITS = 17
_AHEAD = 12
FEWEST_PAIRS = 512
"""A smaller batch is not worth compiling the cache for."""


class _Cache(Struct):
    lines: Int64s
    shift: int
    exact: Int64s
    """The bits of a signature that stand for one item only."""
    signatures: Int64s
    places: Int64s
    """For each pair of the batch. Line 0 stays empty, for those whose signature is not exact."""
    missed: Int64s
    missed_rows: Int64s
    missed_unions: Int64s


class ConsequentCounter(threading.local):
    """Each thread has its own cache, since a line cannot be read or written in one step."""

    def __init__(self, closures: Closures, antecedents: Sets) -> None:
        self._closures, self._antecedents = closures, antecedents
        self._probe = new_probe(closures)
        self._cache: _Cache | None = None

    def count(self, pairs: Pairs) -> Int64s:
        closures = self._closures
        if len(pairs.unions) < FEWEST_PAIRS:
            return closures.counts[self._climb(*pairs[:2])]
        cache = self._cache = self._cache or _new_cache(closures)
        counts = np.empty(len(pairs.unions), np.int64)
        n_missed = _recall(cache, closures, self._antecedents, *pairs[:2], counts)
        found = self._climb(cache.missed_rows[:n_missed], cache.missed_unions[:n_missed])
        _remember(cache, closures, found, counts)
        return counts

    def _climb(self, rows: Int64s, unions: Int64s) -> Int64s:
        concepts, n_items = self._closures.concepts, len(self._closures.item_keys)
        sets = differences(concepts, unions, self._antecedents, rows, n_items)
        return closures_within(self._probe, sets, unions)


def _new_cache(closures: Closures) -> _Cache:
    n_exact = SIGNATURE_BITS if len(closures.item_keys) <= SIGNATURE_BITS else OWN_BITS
    n_bits = min((4 * len(closures.counts)).bit_length(), _MOST_LINE_BITS)
    cache = _Cache(
        lines=aligned(blank(_LINE * (2 + (1 << n_bits)), np.int64, np.zeros)),
        shift=64 - n_bits,
        exact=np.where(np.arange(BLOCK) * 64 < n_exact, -1, 0),
    )
    cache.missed_rows, cache.missed_unions = np.empty((2, BATCH_SIZE), np.int64)
    cache.allot(signatures=BATCH_SIZE * BLOCK, places=BATCH_SIZE, missed=BATCH_SIZE)
    return cache


@kernel
def _recall(
    cache: _Cache, closures: Closures, sets: Sets, rows: Int64s, unions: Int64s, counts: Int64s
) -> int:
    """Give the pairs the counts that the cache has, and list the others. Returns how many."""
    offsets, exact, own = closures.concepts.offsets, load(cache.exact, 0), broadcast(0)
    for i in range(len(rows)):
        prefetch(closures.signatures, unions[min(i + _AHEAD, len(rows) - 1)] * BLOCK)
        if i == 0 or rows[i] != rows[i - 1]:
            own = signature_of(closures, sets, rows[i])
        signature = (load(closures.signatures, unions[i] * BLOCK) ^ own) & exact
        store(cache.signatures, i * BLOCK, signature)
        code = 0
        for word in range(BLOCK):
            code = (code ^ shift_right(code, 32) ^ cache.signatures[i * BLOCK + word]) * GOLDEN
        length = offsets[unions[i] + 1] - offsets[unions[i]]
        length -= sets.offsets[rows[i] + 1] - sets.offsets[rows[i]]
        is_exact = total(popcounts(signature)) == length
        cache.places[i] = (1 + shift_right(code, cache.shift)) * _LINE * is_exact
    n_missed = 0
    for i in range(len(rows)):
        prefetch(cache.lines, cache.places[min(i + _AHEAD, len(rows) - 1)])
        place = cache.places[i]
        same = sign_bits(equal(load(cache.lines, place), load(cache.signatures, i * BLOCK)))
        counts[i] = cache.lines[place + BLOCK]
        cache.missed[n_missed] = i
        cache.missed_rows[n_missed], cache.missed_unions[n_missed] = rows[i], unions[i]
        n_missed += (same != (1 << BLOCK) - 1) | (counts[i] == 0)
    return n_missed


@kernel
def _remember(cache: _Cache, closures: Closures, found: Int64s, counts: Int64s) -> None:
    """Enter the counts of the missed pairs, whose consequents close to the concepts `found`."""
    missed = cache.missed
    for i in range(len(found)):
        counts[missed[i]] = closures.counts[found[i]]
        place = cache.places[missed[i]]
        if place:
            store(cache.lines, place, load(cache.signatures, missed[i] * BLOCK))
            cache.lines[place + BLOCK] = counts[missed[i]]
