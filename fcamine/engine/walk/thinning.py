"""Database reduction on sparse rows: a child with many rows and few candidates does without most.

Rows with the same candidates stay together throughout the subtree, and their other items matter
only to the closure test. Once some of these rows are seen to share no other item, the rest can add
nothing but weight. The counts of barred items are then untrue, unless a node implies them.
This is a lighter form of the reduction in Uno, Kiyomi and Arimura, "LCM ver. 2", 2004.
"""

from __future__ import annotations

from fcamine.engine.bits import GOLDEN, fill, prefetch, shift_right
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int64s
from fcamine.engine.walk.deliver import gather, weight_of
from fcamine.engine.walk.tree import Node, Walk, carve, carve_int32s, has_scratch

ROWS_PER_GROUP = 200.0
N_OWN_BITS = 48
"""A row's *outline* has a bit for each of the parent's first entries. The others share the rest."""
_MOST_SLOT_BITS = 16
_AHEAD = 12


@inline
def suits(walk: Walk, parent: Node, position: int) -> bool:
    """Whether the rows far outnumber their common groups, were the candidates independent."""
    if position >= N_OWN_BITS or walk.depth == 0:
        return False
    needed, i = ROWS_PER_GROUP, 0
    while i < position and needed < len(walk.rows):
        needed *= min(2.0, 1.0 + 4.5 * parent.counts[i] / parent.count)
        i += 1
    return needed < len(walk.rows)


@helper
def thin_out(walk: Walk, parent: Node, position: int, node: Node) -> None:
    """Give the walk fewer and heavier rows, if a quarter of them will do.

    Each slot of a table follows one group of rows: the bits that their outlines share, and the
    place of the last one kept. A group that loses its slot to another starts anew.
    """
    rows, outlines, n_bits = walk.rows, walk.shares, 4
    most, start = len(rows) >> 2, node.top
    while n_bits < min(_MOST_SLOT_BITS, position + 4) and 1 << n_bits < most:
        n_bits += 1
    if not has_scratch(walk, node, 2 * most + (2 << n_bits)):
        return
    kept, weights = carve_int32s(walk, node, most), carve(walk, node, most)
    table = walk.scratch[node.top : node.top + (2 << n_bits)]
    fill(table, 0)

    telling, first, n_kept = (2 << position) - 1, 0, 0
    while first < len(rows):
        last, n_cells = gather(walk, parent, first)
        _draw_outlines(walk, n_cells, outlines[: last - first])
        for i in range(first, last):
            prefetch(table, _slot_of(outlines[i - first + _AHEAD] & telling, n_bits))
            outline = outlines[i - first]
            group = outline & telling
            slot = table[_slot_of(group, n_bits) :]
            shared = slot[0] if slot[0] & telling == group else -1
            place = slot[1] if shared == group else n_kept
            slot[0], slot[1] = shared & outline, place
            kept[n_kept], weights[n_kept] = rows[i], 0
            weights[place] += weight_of(walk, parent, i, node.count)
            n_kept += shared != group
            if n_kept == most:
                node.top = start
                return
        first = last
    walk.rows, walk.weights, walk.n_gathered = kept[:n_kept], weights, 0


@inline
def _draw_outlines(walk: Walk, n_cells: int, outlines: Int64s) -> None:
    band, owners = walk.band, walk.owners
    fill(outlines, 0)
    for cell in range(n_cells):
        entry = band[cell]
        outlines[owners[cell]] |= 1 << min(entry, N_OWN_BITS | (entry & (63 - N_OWN_BITS)))


@inline
def _slot_of(group: int, n_bits: int) -> int:
    return 2 * shift_right(group * GOLDEN, 64 - n_bits)
