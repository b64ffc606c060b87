"""Single passes that turn FIMI text and (row, code) pairs into compressed sparse rows."""

from __future__ import annotations

from fcamine.engine.jit import inline, kernel
from fcamine.engine.structs import Bytes, Int32s, Int64s

NEWLINE, TAB, SPACE, ZERO, NINE = b"\n\t 09"
HASH, PERCENT, AT = b"#%@"
# Any number of this many digits fits an int64.
MAX_DIGITS = 18


@inline
def _starts_comment(byte: int) -> bool:
    return (byte == HASH) | (byte == PERCENT) | (byte == AT)


@kernel
def parse_fimi(text: Bytes, offsets: Int64s, items: Int64s) -> int:
    """Read a row from each line of numbers. `text` ends in a newline, which stops inner loops.

    Returns the number of rows, or -1 - i where the byte at i cannot be read.
    """
    i = n_rows = n_items = offsets[0] = 0
    while i < len(text):
        byte = text[i]
        if ZERO <= byte <= NINE:
            start, value = i, 0
            while ZERO <= byte <= NINE:
                value = 10 * value + (byte - ZERO)
                i += 1
                byte = text[i]
            if i - start > MAX_DIGITS:
                return -1 - start
            items[n_items] = value
            n_items += 1
        if (byte == SPACE) | (byte == TAB):
            i += 1
        elif byte == NEWLINE:
            if n_items > offsets[n_rows]:
                n_rows += 1
                offsets[n_rows] = n_items
            i += 1
        elif _starts_comment(byte) and n_items == offsets[n_rows]:
            while text[i] != NEWLINE:
                i += 1
        else:
            return -1 - i
    return n_rows


@kernel
def group_by_row(rows: Int64s, codes: Int32s, offsets: Int64s, grouped: Int32s) -> None:
    """A counting sort of the codes by row. `offsets` starts as zeros."""
    for i in range(len(rows)):
        offsets[rows[i]] += 1
    for row in range(1, len(offsets)):
        offsets[row] += offsets[row - 1]
    # Each row fills from its end, which leaves its offset at its start.
    for i in range(len(rows) - 1, -1, -1):
        offsets[rows[i]] -= 1
        grouped[offsets[rows[i]]] = codes[i]


@kernel
def drop_repeats(offsets: Int64s, codes: Int32s, last_row: Int64s) -> None:
    """Keep the first of equal codes in each row, in place. `last_row` starts as -1 by code."""
    start = kept = 0
    for row in range(len(offsets) - 1):
        end = offsets[row + 1]
        for i in range(start, end):
            code = codes[i]
            codes[kept] = code
            kept += last_row[code] != row
            last_row[code] = row
        start = end
        offsets[row + 1] = kept
