"""The text of a box in a diagram: short lines, each in a named style."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

from fcamine.frames.labels import format_itemset, sort_key

MAX_CHARACTERS = 200


class Line(NamedTuple):
    text: str
    style: str


def name_of(label: Any) -> str:
    """A label as one line of printable text."""
    text = format_itemset(label) if isinstance(label, frozenset) else str(label)
    if not text.isprintable():
        text = "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def names_of(labels: Sequence[Any], total: int, most: int) -> list[str]:
    """The first names of `total`, and how many are left out."""
    names = [name_of(label) for label in labels[:most]]
    return names + [f"… {total - len(names):,} more"] * (total > len(names))


def item_names(items: Collection[Hashable], most: int) -> list[str]:
    return names_of(sorted(items, key=sort_key), len(items), most)


def braces(items: Collection[Hashable], most: int) -> str:
    return "{" + ", ".join(item_names(items, most)) + "}"


def wrapped(names: list[str], style: str, width: int, brackets: str = "") -> list[Line]:
    """A list of names, broken between names, and inside only those too long for a line."""
    words = [name + "," for name in names[:-1]] + (names[-1:] or [""])
    words[0] = brackets[:1] + words[0]
    words[-1] += brackets[1:]
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines += textwrap.wrap(word, width)
    return [Line(line, style) for line in lines]


def percent(fraction: float) -> str:
    """Three digits, and 100% only for the whole."""
    return ">99.9%" if 0.9995 <= fraction < 1 else f"{100 * fraction:.3g}%"
