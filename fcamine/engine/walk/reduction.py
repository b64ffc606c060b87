"""Database reduction on bit columns: shorter columns for a subtree that will repay them.

Rows that agree on all candidates stay together throughout the subtree, so they merge into one
heavier row. Of their barred items the closure test needs only those that they share (Uno, Kiyomi
and Arimura, "LCM ver. 2", 2004).
"""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    GOLDEN,
    broadcast,
    fill,
    load,
    lowest_bit,
    popcount,
    shift_right,
    store,
)
from fcamine.engine.columns import (
    N_POWERS,
    TILE,
    count_powers,
    lay_out,
    take_place,
    transpose,
    words_needed,
)
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int32s, Int64s
from fcamine.engine.walk.tree import WORD, Node, Walk, as_int32s, carve, has_scratch


@helper
def narrow(walk: Walk, node: Node) -> None:
    """Turn the columns of a node with a count of 64 or less into single words."""
    columns, tidset, matrix = node.columns, node.tidset, node.matrix
    if not has_scratch(walk, node, 2 * len(node.items)):
        return
    old, new = carve(walk, node, len(node.items)), carve(walk, node, len(node.items))
    fill(new, 0)
    n_bits = 0
    for word in range(len(tidset)):
        rows = tidset[word]
        if rows:
            for i in range(len(node.items)):
                old[i] = matrix[columns[i] + word]
            weight = 1 << node.shifts[word]
            while rows:
                bit, bits = lowest_bit(rows), shift_right(-1, 64 - weight) << n_bits
                for i in range(len(node.items)):
                    new[i] |= -(shift_right(old[i], bit) & 1) & bits
                n_bits += weight
                rows &= rows - 1
    for i in range(len(node.items)):
        columns[i] = new[i]
    node.layout, node.word = WORD, shift_right(-1, 64 - node.count)


@inline
def n_rows_of(node: Node) -> int:
    n_rows = 0
    for word in range(len(node.tidset)):
        n_rows += popcount(node.tidset[word])
    return n_rows


@inline
def plan(n_entries: int, n_rows: int, n_distinguishing: int) -> tuple[int, int, int, int]:
    """The most words that `merge` needs for a column, for the rows, for their table, and in all.

    Merging adds no set bit to the weights, so the new matrix is bounded, and can lie first.
    """
    most, table = min(n_rows, 1 << min(n_distinguishing, 40)), 16
    while table < 4 * most:
        table *= 2
    column, row = (n_rows >> 6) + N_POWERS + BLOCK, ((n_entries + 63) >> 6) + 1
    rows = row * (most + 2)
    return column, rows, table, (n_entries + 34) * column + rows + table + TILE * row


@helper
def merge(walk: Walk, node: Node, n_rows: int, n_distinguishing: int) -> None:
    """Rebuild the node's matrix, merging the rows that agree on its first entries."""
    n_entries, n_words = len(node.items), len(node.tidset)
    width = (n_entries + 63) >> 6
    limit, row_words, table_size, n_needed = plan(n_entries, n_rows, n_distinguishing)
    if not has_scratch(walk, node, n_needed):
        return
    start, kept_words = node.top, (n_entries + 2) * limit
    node.top += kept_words + (-kept_words & (BLOCK - 1))
    rows, tiles = carve(walk, node, row_words), carve(walk, node, TILE * width)
    places, table = carve(walk, node, N_POWERS), carve(walk, node, table_size)
    row_at = as_int32s(carve(walk, node, 32 * limit))

    fill(table, 0)
    n_merged = _merge_rows(node, n_distinguishing, tiles, table, rows)
    fill(places, 0)
    for row in range(1, n_merged + 1):
        count_powers(rows[row * (width + 1) + width], places)

    node.top = start
    new_words = words_needed(places)
    node.shifts, node.tidset = carve(walk, node, new_words), carve(walk, node, new_words)
    node.matrix = carve(walk, node, n_entries * new_words)
    lay_out(places, node.shifts, node.tidset)
    _place_rows(rows, n_merged, width, places, row_at[: 64 * new_words])
    _write_columns(node, rows, row_at, tiles)
    walk.work += n_rows + n_words * width


@inline
def _merge_rows(
    node: Node, n_distinguishing: int, tiles: Int64s, table: Int64s, rows: Int64s
) -> int:
    """Fill `rows` from row 1 on, each as its entries' bits and then its weight. Row 0 is empty."""
    tidset, width = node.tidset, len(tiles) // TILE
    last = (n_distinguishing - 1) >> 6
    last_mask = shift_right(-1, -n_distinguishing & 63)
    shift, wrap = 64 - lowest_bit(len(table)), len(table) - 1
    fill(rows[: width + 1], 0)
    end = width + 1
    for word in range(len(tidset)):
        lane = word & (BLOCK - 1)
        if lane == 0:
            read_tiles(node, word, tiles)
        members, weight = tidset[word], 1 << node.shifts[word]
        while members:
            bits = tiles[lowest_bit(members) * BLOCK + lane :]
            members &= members - 1
            tail = bits[last * TILE] & last_mask
            code, i = tail * GOLDEN, 0
            while i < last:
                code = (code ^ shift_right(code, 32) ^ bits[i * TILE]) * GOLDEN
                i += 1
            slot = shift_right(code, shift)
            while True:
                row = rows[table[slot] :]
                differ, i = (row[last] & last_mask) ^ tail, 0
                while i < last:
                    differ |= row[i] ^ bits[i * TILE]
                    i += 1
                if (differ == 0) | (table[slot] == 0):
                    break
                slot = (slot + 1) & wrap
            is_new = table[slot] == 0
            at = table[slot] + end * is_new
            table[slot] = at
            end += (width + 1) * is_new
            i = 0
            while i < width:
                rows[at + i] = (rows[at + i] | -is_new) & bits[i * TILE]
                i += 1
            rows[at + width] = (rows[at + width] & (is_new - 1)) + weight
    return end // (width + 1) - 1


@inline
def read_tiles(node: Node, word: int, tiles: Int64s) -> None:
    """Turn one block of all columns into rows."""
    columns, matrix = node.columns, node.matrix
    for i in range(len(node.items)):
        store(tiles, i * BLOCK, load(matrix, columns[i] + word))
    for i in range(len(node.items), len(tiles) // BLOCK):
        store(tiles, i * BLOCK, broadcast(0))
    for i in range(len(tiles) // TILE):
        transpose(tiles[i * TILE :])


@inline
def _place_rows(rows: Int64s, n_rows: int, width: int, places: Int64s, row_at: Int32s) -> None:
    """Note at each bit of a column where its row starts in `rows`."""
    for place in range(len(row_at)):
        row_at[place] = 0
    for row in range(1, n_rows + 1):
        weight = rows[row * (width + 1) + width]
        while weight:
            row_at[take_place(places, weight)] = row
            weight &= weight - 1


@inline
def _write_columns(node: Node, rows: Int64s, row_at: Int32s, tile: Int64s) -> None:
    columns, matrix, n_words = node.columns, node.matrix, len(node.tidset)
    width = (len(node.items) + 63) >> 6
    for part in range(width):
        for block in range(n_words // BLOCK):
            members = row_at[block * TILE :]
            for bit in range(64):
                for lane in range(BLOCK):
                    tile[bit * BLOCK + lane] = rows[members[lane * 64 + bit] * (width + 1) + part]
            transpose(tile)
            for i in range(64 * part, min(64 * part + 64, len(node.items))):
                store(matrix, i * n_words + block * BLOCK, load(tile, (i & 63) * BLOCK))
    for i in range(len(node.items)):
        columns[i] = i * n_words
