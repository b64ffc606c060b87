"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from fcamine.data.files.sheet import Sheet, make_sheet
from fcamine.data.files.source import LineError

SEPARATORS = ",;\t"
SAMPLE_LINES = 1000
EXCEL_HINT = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*\n', re.IGNORECASE)
QUOTED = re.compile(r'"[^"]*"')


def read_delimited(text: bytes, extension: str, sep: str | None, skip_lines: int) -> Sheet:
    if hint := EXCEL_HINT.match(text):
        sep, skip_lines = sep or hint[1].decode(), max(skip_lines, 1)
    if sep is None:
        is_tabbed = extension in (".tsv", ".tab", ".rtab") and b"\t" in text
        sep = "\t" if is_tabbed else _find_separator(_lines(text, skip_lines))
    try:
        return make_sheet(_records(text, sep, skip_lines), skip_lines + 1, multiline=True)
    except csv.Error as error:
        raise LineError(
            skip_lines + _first_bad_line(text, sep, skip_lines),
            f"a quote is not closed, or does not end its cell ({error}). "
            "Put the whole cell in quotes, and double each quote inside it.",
        ) from None


def _lines(text: bytes, skip_lines: int) -> Iterator[str]:
    return map(bytes.decode, islice(io.BytesIO(text), skip_lines, None))


def _records(text: bytes, sep: str, skip_lines: int) -> Any:
    return csv.reader(_lines(text, skip_lines), delimiter=sep, skipinitialspace=True, strict=True)


def _first_bad_line(text: bytes, sep: str, skip_lines: int) -> int:
    """Where the faulty record starts; the reader itself notices only at the end of the file."""
    records, good_lines = _records(text, sep, skip_lines), 0
    try:
        for _ in records:
            good_lines = records.line_num
    except csv.Error:
        pass
    return good_lines + 1


def _find_separator(lines: Iterator[str]) -> str:
    """The one separator that explains the lines.

    `csv.Sniffer` needs rows of equal length, so it fails on baskets, and it guesses in a tie.
    """
    bare = (QUOTED.sub("_", line).strip(" \n") for line in lines)
    telling = (line for line in bare if any(mark in line for mark in SEPARATORS + " |"))
    sample = list(islice(telling, SAMPLE_LINES))
    counts = {sep: [line.count(sep) for line in sample if sep in line] for sep in SEPARATORS}
    found = sorted(filter(counts.get, SEPARATORS), key=lambda sep: -len(counts[sep]))
    if not found:
        if sample:
            raise ValueError(
                "no comma, semicolon or tab separates its cells. Name the separator, "
                "such as sep=' ' or sep='|', or pass sep=',' if each line is one cell."
            )
        return ","
    if len(found) == 1 or len(counts[found[0]]) >= 2 * len(counts[found[1]]):
        return found[0]
    most_lines = [sep for sep in found if len(counts[sep]) == len(counts[found[0]])]
    regular = [sep for sep in most_lines if len(set(counts[sep])) == 1]
    if len(regular) == 1:
        return regular[0]
    raise ValueError(f"both {found[0]!r} and {found[1]!r} could separate its cells. Pass sep=.")
