"""The search tree that all miners walk, and the state of one walk.

A node is an itemset with its *projection*: the rows that hold it. Its *entries* are the other items
that are frequent in those rows. First come the *candidates*, by descending count, and then the
*barred* items, which its subtree must not add. The child at position `p` adds candidate `p`. It
takes its candidates from the entries ahead of `p`, and bars those behind. An item in all of a
node's rows is *implied*, and is an entry no more.

Children are visited from position 0 on, so subsets come before supersets and subtrees grow from
one sibling to the next. Ties in count keep the parent's order. Whatever else shapes the order
depends on the node alone, so it is the same however the walk is split.
"""

from __future__ import annotations

from fcamine.engine.bits import BLOCK, BLOCK_BYTES, whole_blocks
from fcamine.engine.jit import inline
from fcamine.engine.lowering import reinterpreter
from fcamine.engine.sets import Sets, copy_blocks, item_at
from fcamine.engine.structs import Int32s, Int64s, Struct, Table

# The miners
CLOSED, CHARM, GENERATORS, FREQUENT, MAXIMAL, RARE, COVERS, TOUCH = range(8)

# The layouts of a projection
SPARSE = 0
"""Lists of entries by row and of rows by entry. An entry's column is its position."""
BLOCKS = 1
"""Bit columns over weighted rows. An entry's column is its offset in the matrix."""
WORD = 2
"""At a count of 64 or less, one bit for each transaction. An entry's column is those bits."""


class Node(Struct):
    layout: int
    count: int
    items: Int64s
    counts: Int64s
    columns: Int64s
    """The entries. A block of zeros follows the columns. See also `needs_barred_counts`."""
    n_candidates: int
    is_frozen: bool
    """Whether the candidates keep the parent's order, throughout the subtree (see `cube`)."""
    n_chosen: int
    n_implied: int
    key: int
    """The sum of the keys of the closure's items, for the miners that keep it."""
    is_closed: bool
    """For `touch`: whether the node is on LCM's tree."""
    is_cover: bool
    """For `covers`: whether the closure is a child of the parent's in the lattice."""
    is_extensible: bool
    """For `maximal`: whether any item is frequent with the node."""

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
    bit_rows: Int64s
    """Empty, or the node's entries by row (see `bit_rows`)."""

    # SPARSE
    row_starts: Int64s
    cells: Int32s
    weights: Int64s
    occurrence_starts: Int64s
    occurrences: Int32s


class Cube(Struct):
    """Tables with a cell for each subset of a node's first `size` candidates (see `cube`)."""

    size: int
    shared: Int32s
    """The entries that each cell's rows share, in one table for each 32 entries."""
    counts: Int32s
    tables: Int32s
    """Those two, one after the other."""
    spellings: Int64s
    """For each few candidates, a table of the items of their subsets, packed into words."""
    keys: Int64s
    """The keys of the same subsets."""
    leads: Int32s
    """For `touch`: a generator of each closed cell."""
    generators: Int64s
    """A bit for each cell that is still to be reported as a generator."""


class Walk(Struct):
    # The question
    min_count: int
    min_length: int
    max_length: int
    item_keys: Int64s

    # The rows of each item of the data, if they were found ahead (see `search`)
    holder_starts: Int64s
    holders: Int32s

    # The current path. The node at depth 0 stands for the data, and its one child is the root.
    stack: Table[Node]
    depth: int
    chosen: Sets
    implied: Sets
    steps: int
    work: int
    """The effort of the current call, where a small step counts as one."""
    budget: Int64s
    """The most effort. As an array, it is read anew in each step, so other threads can lower it."""

    # Scratch memory, handed out like a stack
    scratch: Int64s
    wanted: int
    """The words of scratch that the step at hand lacks, or 0."""

    # For the step at hand, by position in the parent
    rows: Int32s
    weights: Int64s
    """The child's rows in a sparse parent, and their new weights if they were thinned out."""
    tally: Int64s
    band_size: int
    band: Int32s
    owners: Int32s
    shares: Int64s
    n_bits: int
    n_gathered: int
    """The cells in `band`, if it holds all of the child's rows."""
    n_touched: int
    """The tallies to clear are so many of `band` or, if negative, so many from the first on."""
    slots: Int32s
    measured: Int64s
    """The counts that bit columns gave."""
    ahead: Int64s
    behind: Int64s
    """The positions, ahead of the child's and behind it, of the entries that it may inherit."""
    spare: Int64s
    cube: Cube

    # The output
    found: Sets
    found_counts: Int64s
    found_keys: Int64s
    found_leads: Int32s
    n_found: int
    wanted_rows: int
    wanted_length: int
    """The room in the output that the step at hand lacks."""


as_int32s = reinterpreter(Int32s)


@inline
def needs_barred_counts(miner: int) -> bool:
    """Otherwise reduction may falsify the count of any barred item that is not implied."""
    return miner == MAXIMAL or miner == COVERS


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
    """Whether the output can take that many more sets of that length. If not, the walk asks."""
    end = walk.found.offsets[walk.n_found] + n_rows * length
    fits = end * walk.found.width + BLOCK_BYTES <= len(walk.found.data)
    if fits & (walk.n_found + n_rows <= len(walk.found_counts)):
        return True
    walk.wanted_rows, walk.wanted_length = n_rows, length
    return False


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
