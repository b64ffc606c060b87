"""A few rows as text: the numbers in columns, then the patterns wrapped to the terminal."""

from __future__ import annotations

import shutil
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_MAX_ITEMS = 30
_LEAST_ROOM = 24
_GAP = "  "
_ONLY_IN_FILES = ["antecedent support", "consequent support"]


def as_table(frame: pd.DataFrame) -> str:
    frame = frame.drop(columns=_ONLY_IN_FILES, errors="ignore")
    numbers = frame.select_dtypes("number")
    texts = frame.drop(columns=numbers.columns)
    columns = [_aligned([name, *map(_number, column)]) for name, column in numbers.items()]
    lefts = [_GAP.join(cells) + _GAP for cells in zip(*columns, strict=True)]
    joint = " -> " if "antecedents" in texts else _GAP
    rights = [joint.join(map(_text, row)) for row in [texts.columns, *texts.to_numpy()]]
    return "\n".join(map(_wrapped, lefts, rights))


def _aligned(cells: list[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.rjust(width) for cell in cells]


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"


def _text(cell: Any) -> str:
    from fcamine.frames.labels import format_itemset, sort_key

    if not isinstance(cell, frozenset):
        text = str(cell)
    elif len(cell) <= _MAX_ITEMS:
        text = format_itemset(cell)
    else:
        first = format_itemset(sorted(cell, key=sort_key)[:_MAX_ITEMS])
        text = f"{first[:-1]}, ... {len(cell) - _MAX_ITEMS:,} more}}"
    # A control character in an item must not reach the terminal as a command.
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _wrapped(left: str, text: str) -> str:
    room = max(shutil.get_terminal_size().columns - len(left), _LEAST_ROOM)
    lines = textwrap.wrap(text, room, subsequent_indent=" ", break_on_hyphens=False)
    return (left + ("\n" + " " * len(left)).join(lines)).rstrip()
