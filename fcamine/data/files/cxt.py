"""Burmeister's format for formal contexts.

The letter B, a line for the name, the numbers of objects and of attributes, a blank line, the
objects, the attributes, and then a row of X and . for each object.
"""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fcamine.data.csr import Encoded, rows_of
from fcamine.data.files.source import COMPRESSORS, LineError, excerpt
from fcamine.data.labels import require_distinct
from fcamine.data.onehot import BLOCK_CELLS, encode_onehot
from fcamine.frames.atomic import replacing

if TYPE_CHECKING:
    from fcamine.data.transactions import Transactions

COUNT = re.compile(r"[0-9]{1,18}")
CROSSES = re.compile(r"[Xx.]*")


def read_cxt(text: bytes) -> Encoded:
    stripped = map(str.strip, text.decode().split("\n"))
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line]
    n_objects, n_attributes, body = _split_header(lines)
    names = [line for _, line in body[: n_objects + n_attributes]]
    rows = body[len(names) :]
    for number, row in rows:
        if len(row) != n_attributes or not CROSSES.fullmatch(row):
            raise LineError(number, f"expected {n_attributes} of X and ., not {excerpt(row)}.")
    cells = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8)
    incidence = (cells != ord(".")).reshape(n_objects, n_attributes)
    return encode_onehot(pd.DataFrame(incidence, names[:n_objects], names[n_objects:]))


def _split_header(lines: list[tuple[int, str]]) -> tuple[int, int, list[tuple[int, str]]]:
    """The two counts, checked against the length of the file, and the lines after them."""
    if not lines or lines[0][1].upper() != "B":
        raise LineError(lines[0][0] if lines else 1, "a Burmeister file starts with the letter B.")
    # The counts are on the third and fourth lines, or on the next two if there is no name line.
    fourth = lines[0][0] + 3
    start = 2 if len(lines) > 3 and lines[3][0] == fourth else 1
    if len(lines) > 1 and not COUNT.fullmatch(lines[1][1]):
        start = 2
    counts, body = lines[start : start + 2], lines[start + 2 :]
    if len(counts) < 2 or not all(COUNT.fullmatch(count) for _, count in counts):
        raise LineError(fourth - 1, "expected the numbers of objects and attributes, one a line.")
    n_objects, n_attributes = (int(count) for _, count in counts)
    expected = n_objects + n_attributes + (n_objects if n_attributes else 0)
    if len(body) != expected:
        raise LineError(
            counts[0][0],
            f"{n_objects:,} objects and {n_attributes:,} attributes take {expected:,} lines "
            f"of names and crosses, but {len(body):,} follow.",
        )
    return n_objects, n_attributes, body


def write_cxt(data: "Transactions", path: Path) -> None:
    if data.weights is not None and (data.weights != 1).any():
        raise ValueError("A .cxt file cannot hold weights. Encode the data without them.")
    if path.suffix.lower() == ".zip":
        raise ValueError("A .cxt file can be compressed as .gz, .bz2 or .xz, but not as .zip.")
    objects, attributes = _names(data.index), _names(data.labels)
    require_distinct(pd.Index(attributes), "items")
    compressor = COMPRESSORS.get(path.suffix.lower(), io)
    with replacing(path) as draft, compressor.open(draft, "wb") as file:
        file.writelines(_chunks(data.offsets, data.codes, objects, attributes))


def _chunks(
    offsets: np.ndarray, codes: np.ndarray, objects: list[str], attributes: list[str]
) -> Iterator[bytes]:
    """The content of the file, a block of rows at a time."""
    header = ["B", "", str(len(objects)), str(len(attributes)), "", *objects, *attributes, ""]
    yield "\n".join(header).encode()
    step = max(1, BLOCK_CELLS // (len(attributes) + 1))
    for start in range(0, len(objects), step):
        bounds = offsets[start : start + step + 1]
        block = np.full((len(bounds) - 1, len(attributes) + 1), ord("."), np.uint8)
        block[rows_of(np.diff(bounds)), codes[bounds[0] : bounds[-1]]] = ord("X")
        block[:, -1] = ord("\n")
        yield block.tobytes()


def _names(labels: Iterable[object]) -> list[str]:
    names = [str(label).strip() for label in labels]
    for name in names:
        if not name or "\n" in name or "\r" in name or "\0" in name:
            raise ValueError(f"A name in a .cxt file is one line of text, so rename {name!r}.")
    return names
