"""The search tree that all miners walk, and the state of one walk.

A node is an itemset with its *projection*: the rows that hold it. Its *entries* are the other items
that are frequent in those rows. First come the *candidates*, by descending count, and then the
*barred* items, which its subtree must not add. The child at position `p` adds candidate `p`. It
takes its candidates from the entries ahead of `p`, and bars those behind. An item in all of a
node's rows is *implied*, and is an entry no more.

Children are visited from position 0 on, so subsets come before supersets and subtrees grow from
one sibling to the next. Ties in count go by item, so the order does not depend on the layout.
"""

from __future__ import annotations

from fcamine.engine.bits import BLOCK, BLOCK_BYTES, whole_blocks
from fcamine.engine.jit import inline
from fcamine.engine.sets import Sets, copy_blocks, item_at
from fcamine.engine.structs import Int32s, Int64s, Struct, Table, reinterpreter

# The miners
CLOSED, CHARM, GENERATORS, FREQUENT, MAXIMAL, RARE, COVERS = range(7)

# The layouts of a projection
SPARSE = 0
"""Lists of entries by row and of rows by entry. An entry's `column` is its position."""
BLOCKS = 1
"""Bit columns over weighted rows. An entry's `column` is its offset in the matrix."""
WORD = 2
"""At a count of 64 or less, one bit for each transaction. An entry's `column` is those bits."""


class Entry(Struct):
    count: int
    column: int
    item: int
    before: int
    """The count at the parent node."""


ENTRY_WORDS = 4


class Node(Struct):
    layout: int
    count: int
    entries: Table[Entry]
    n_candidates: int
    n_chosen: int
    n_implied: int
    key: int
    """The sum of the keys of the closure's items, for the miners that keep it."""

    next: int
    stop: int
    """The children at `next:stop` are still to be visited."""
    top: int
    """The scratch from here on is free for the children."""
    steps_before: int
    last_subtree: int
    """The steps that the previous child's subtree took, a forecast of the next one's."""

    # WORD
    word: int

    # BLOCKS
    tidset: Int64s
    shifts: Int64s
    """Each row in word `i` of a column weighs `1 << shifts[i]`."""
    matrix: Int64s

    # SPARSE
    row_starts: Int64s
    cells: Int32s
    weights: Int64s
    occurrence_starts: Int64s
    occurrences: Int32s


class Walk(Struct):
    # The question
    miner: int
    min_count: int
    min_length: int
    max_length: int
    item_keys: Int64s

    # The current path. The node at depth 0 stands for the data, and its one child is the root.
    stack: Table[Node]
    depth: int
    chosen: Sets
    implied: Sets
    implied_before: Int64s
    """The count that each implied item had at the node above."""
    tune: int
    steps: int
    work: int

    # Scratch memory, handed out like a stack
    scratch: Int64s
    wanted: int
    """The words of scratch that the step at hand lacks, or 0."""
    tally: Int64s
    seen: Int32s
    n_seen: int
    slots: Int32s

    # The output
    found: Sets
    found_counts: Int64s
    found_keys: Int64s
    n_found: int


as_int32s = reinterpreter(Int32s)
as_entries = reinterpreter(Table[Entry])


@inline
def swap(one: Entry, other: Entry) -> None:
    one.count, other.count = other.count, one.count
    one.column, other.column = other.column, one.column
    one.item, other.item = other.item, one.item
    one.before, other.before = other.before, one.before


@inline
def has_scratch(walk: Walk, node: Node, n_words: int) -> bool:
    """Whether `carve` can hand out that much, in up to 16 parts. If not, the walk asks for more."""
    wanted = n_words + 16 * BLOCK
    if node.top + wanted > len(walk.scratch):
        walk.wanted = wanted
        return False
    return True


@inline
def carve(walk: Walk, node: Node, n_words: int) -> Int64s:
    start = node.top
    node.top = start + whole_blocks(n_words)
    return walk.scratch[start : start + n_words]


@inline
def carve_int32s(walk: Walk, node: Node, size: int) -> Int32s:
    return as_int32s(carve(walk, node, (size + 1) >> 1))[:size]


@inline
def has_room(walk: Walk, n_rows: int, length: int) -> bool:
    """Whether the output can take that many more sets of that length."""
    end = walk.found.offsets[walk.n_found] + n_rows * length
    fits = end * walk.found.width + BLOCK_BYTES <= len(walk.found.data)
    return fits and walk.n_found + n_rows <= len(walk.found_counts)


@inline
def emit(walk: Walk, n_chosen: int, n_implied: int, count: int, key: int) -> None:
    """Output the set of the first chosen and the first implied items of the path."""
    found, row = walk.found, walk.n_found
    width, start = found.width, found.offsets[row]
    target = found.data[start * width :]
    copy_blocks(walk.chosen.data, target, n_chosen * width)
    copy_blocks(walk.implied.data, target[n_chosen * width :], n_implied * width)
    found.offsets[row + 1] = start + n_chosen + n_implied
    walk.found_counts[row] = count
    if len(walk.found_keys):
        walk.found_keys[row] = key
    walk.n_found = row + 1


@inline
def closure_key(walk: Walk, parent: Node, node: Node) -> int:
    """Extend the parent's key by the items that the node adds."""
    key = parent.key
    if node.n_chosen:
        key += walk.item_keys[item_at(walk.chosen, node.n_chosen - 1)]
    for i in range(parent.n_implied, node.n_implied):
        key += walk.item_keys[item_at(walk.implied, i)]
    return key
