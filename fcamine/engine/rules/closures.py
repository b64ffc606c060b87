"""The closure, and so the count, of any frequent itemset, from the lattice alone.

The closure of Y is the one concept that contains Y while none of its parents does, so it can be
reached by climbing from any concept that contains Y. A memo from the key of Y to the last answer
makes the usual climb zero steps long. The memo only proposes a start, which is checked: neither a
collision nor another thread's write can change a result.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fcamine.engine.bits import BLOCK, broadcast, is_subset, load, prefetch, store
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import item_keys, keys_of
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, item_at
from fcamine.engine.structs import Int32s, Int64s, Struct, blank

SIGNATURE_BITS = 64 * BLOCK
OWN_BITS = SIGNATURE_BITS // 2
"""The most frequent items never share their bits."""
_SINGLE_BITS = np.packbits(np.eye(SIGNATURE_BITS, dtype=bool), bitorder="little").view(np.int64)
_MOST_MEMO_BITS = 22
_AHEAD = 8


class Closures(Struct):
    """What all threads share.

    A signature is a block with the bit of each item set. Up to `SIGNATURE_BITS` items it is the
    itemset itself; beyond that items share bits, and a match is confirmed item by item.
    """

    concepts: Sets
    counts: Int64s
    parent_starts: Int64s
    parents: Int32s
    single_bits: Int64s
    signatures: Int64s
    item_keys: Int64s
    memo: Int32s


class Probe(Struct):
    """One thread's current itemset. Its items are those whose mark equals `stamp`."""

    closures: Closures
    signature: Int64s
    length: int
    marks: Int64s
    stamp: int


def build_closures(
    concepts: Itemsets, parent_starts: Int64s, parents: Int32s, n_items: int, run: Run
) -> Closures:
    size = len(concepts.counts)
    closures = Closures(
        concepts=concepts.sets,
        counts=concepts.counts,
        parent_starts=parent_starts,
        parents=parents,
        single_bits=_SINGLE_BITS,
        signatures=blank(size * BLOCK),
        item_keys=item_keys(n_items),
        memo=blank(1 << min((8 * size).bit_length(), _MOST_MEMO_BITS), np.int32, np.zeros),
    )
    run.charge(closures.signatures.nbytes + closures.memo.nbytes)
    run.map_range(lambda start, stop: _sign(closures, start, stop), size)
    return closures


def new_probe(closures: Closures) -> Probe:
    probe = Probe(closures=closures, marks=np.zeros(len(closures.item_keys), np.int64))
    probe.allot(signature=BLOCK)
    return probe


def closures_within(probe: Probe, sets: Sets, within: Int64s) -> Int64s:
    """The concept of each set, given for each some concept that contains it."""
    found = keys_of(sets, probe.closures.item_keys)
    _climb_each(probe, sets, within, found)
    return found


@kernel
def _sign(closures: Closures, concept: int, stop: int) -> None:
    while concept < stop:
        signature = signature_of(closures, closures.concepts, concept)
        store(closures.signatures, concept * BLOCK, signature)
        concept += 1


@inline
def signature_of(closures: Closures, sets: Sets, row: int) -> Any:
    signature, position, end = broadcast(0), sets.offsets[row], sets.offsets[row + 1]
    while position < end:
        item = item_at(sets, position)
        bit = min(item, OWN_BITS | (item & (OWN_BITS - 1)))
        signature = signature | load(closures.single_bits, bit * BLOCK)
        position += 1
    return signature


@inline
def _aim(probe: Probe, sets: Sets, row: int) -> None:
    """Make this row the current itemset."""
    store(probe.signature, 0, signature_of(probe.closures, sets, row))
    position, end, stamp = sets.offsets[row], sets.offsets[row + 1], probe.stamp + 1
    probe.stamp, probe.length = stamp, end - position
    while position < end and len(probe.marks) > SIGNATURE_BITS:
        probe.marks[item_at(sets, position)] = stamp
        position += 1


@inline
def _lies_in(probe: Probe, concept: int) -> bool:
    if not is_subset(load(probe.signature, 0), load(probe.closures.signatures, concept * BLOCK)):
        return False
    if len(probe.marks) <= SIGNATURE_BITS:
        return True
    concepts, shared = probe.closures.concepts, 0
    position = concepts.offsets[concept]
    while position < concepts.offsets[concept + 1]:
        shared += probe.marks[item_at(concepts, position)] == probe.stamp
        position += 1
    return shared == probe.length


@inline
def closure_of(probe: Probe, sets: Sets, row: int, key: int, concept: int) -> int:
    """The concept of a row's itemset, which `concept` contains."""
    closures = probe.closures
    offsets, parent_starts = closures.concepts.offsets, closures.parent_starts
    _aim(probe, sets, row)
    place = key & (len(closures.memo) - 1)
    proposed = closures.memo[place]
    if proposed <= concept and _lies_in(probe, proposed):
        concept = proposed
    edge = parent_starts[concept]
    while offsets[concept + 1] - offsets[concept] > probe.length:
        if edge == parent_starts[concept + 1]:
            break
        if _lies_in(probe, closures.parents[edge]):
            concept = closures.parents[edge]
            edge = parent_starts[concept]
        else:
            edge += 1
    if concept != proposed:
        closures.memo[place] = concept
    return concept


@kernel
def _climb_each(probe: Probe, sets: Sets, within: Int64s, found: Int64s) -> None:
    """Each place in `found` holds the key of its set at first, which tells what to fetch early."""
    closures, size, i = probe.closures, len(within), 0
    memo, mask = closures.memo, len(closures.memo) - 1
    while i < size:
        if i + 2 * _AHEAD < size:
            prefetch(memo, found[i + 2 * _AHEAD] & mask)
            proposed = memo[found[i + _AHEAD] & mask]
            prefetch(closures.signatures, proposed * BLOCK)
            prefetch(closures.concepts.offsets, proposed)
            prefetch(closures.parent_starts, proposed)
        found[i] = closure_of(probe, sets, i, found[i], within[i])
        i += 1
