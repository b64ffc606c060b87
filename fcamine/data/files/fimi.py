"""FIMI and SPMF files: a line of item numbers for each transaction."""

import re

import numpy as np

from fcamine.data.csr import Encoded
from fcamine.data.files.source import LineError, excerpt, line_at
from fcamine.data.labels import canonical_codes, label_index, require_distinct
from fcamine.frames.labels import object_array

FIRST_ROW = re.compile(rb"^ *[^#%@\s].*", re.MULTILINE)
ITEM_NAME = re.compile(rb"@ITEM=(\d{1,18})=(.*)")
TOKEN = re.compile(rb"[^ \t\n]*")


def looks_like_fimi(text: bytes) -> bool:
    """Whether the first line of data holds only digits and spaces."""
    row = FIRST_ROW.search(text)
    return row is not None and row[0].strip().replace(b" ", b"").isdigit()


def read_fimi(text: bytes) -> Encoded:
    from fcamine.engine.encoding import drop_repeats

    offsets, items = _parse(text)
    # Item numbers are nearly always small enough to index a table directly.
    if items.max(initial=0) < min(len(items), 2**31 - 1):
        numbers, codes = np.arange(items.max(initial=0) + 1), items.astype(np.int32)
    else:
        numbers, inverse = np.unique(items, return_inverse=True)
        codes = inverse.astype(np.int32)
    last_row = np.full(len(numbers), -1, np.int64)
    lengths = np.diff(offsets)
    drop_repeats(offsets, codes, last_row)
    occurs = last_row >= 0
    if numbers[occurs].tolist() == [0, 1] and lengths.min() == lengths.max() > 2:
        raise ValueError(
            "it looks like a 0/1 matrix, not like lists of item numbers. "
            "Add a header of item names and pass format='onehot', sep=' '."
        )
    labels = object_array(numbers[occurs].tolist())
    new_codes = np.cumsum(occurs, dtype=np.int32) - 1
    if b"@" in text:
        new_codes[occurs], labels = canonical_codes(_named(labels, text))
    return Encoded(offsets, new_codes.take(codes[: offsets[-1]]), labels)


def _parse(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    from fcamine.engine.encoding import MAX_DIGITS, parse_fimi

    # An item takes at least two bytes. Pages that are never written take no memory.
    offsets, items = np.empty(len(text) // 2 + 1, np.int64), np.empty(len(text) // 2, np.int64)
    n_rows = parse_fimi(np.frombuffer(text, np.uint8), offsets, items)
    if n_rows < 0:
        position = -1 - n_rows
        start = max(text.rfind(space, 0, position) for space in b" \t\n") + 1
        token = next(TOKEN.finditer(text, start))[0].decode()
        raise LineError(
            line_at(text, position),
            f"{excerpt(token)} is no item number (0 or more, up to {MAX_DIGITS} digits). "
            "For items of any text, pass format='baskets' and the separator, such as sep=' '.",
        )
    return offsets[: n_rows + 1].copy(), items[: offsets[n_rows]]


def _named(numbers: np.ndarray, text: bytes) -> np.ndarray:
    """The items, with the names that lines such as ``@ITEM=16=weight=red`` give them."""
    names: dict[int, str] = {}
    for match in ITEM_NAME.finditer(text):
        number, name = int(match[1]), match[2].decode().strip()
        is_commented_out = text[text.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip()
        if not is_commented_out and names.setdefault(number, name) != name:
            raise LineError(line_at(text, match.start()), f"item {number} gets a second name.")
    labels = object_array(names.get(number) or number for number in numbers)
    require_distinct(label_index(labels), "items")
    return labels
