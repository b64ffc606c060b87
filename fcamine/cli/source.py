"""The data that a command mines, and the items that the user names in it."""

from __future__ import annotations

from collections.abc import Hashable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fcamine as fm
from fcamine.cli.flags import given

if TYPE_CHECKING:
    from fcamine.data import Transactions

_ITEM_OPTIONS = "include", "exclude", "targets", "around"

EXAMPLE_COUNT = 2
_EXAMPLE = """\
bread butter jam
bread butter jam tea
bread butter coffee milk
bread butter eggs
bread butter eggs coffee milk
bread cheese
bread cheese eggs
cereal milk
cereal milk coffee
coffee milk
bread butter jam tea milk
tea
"""


def example() -> Transactions:
    """Twelve made-up breakfasts."""
    return fm.Transactions.from_baskets([line.split() for line in _EXAMPLE.splitlines()])


def read(file: Path, reading: dict[str, Any]) -> Transactions:
    if keys := reading.get("transaction"):
        reading = reading | {"transaction": list(keys) if len(keys) > 1 else keys[0]}
    return fm.read(file, **reading)


def keywords(options: dict[str, Any], data: Transactions) -> dict[str, Any]:
    """The typed options as the library's keywords, with each item as the data's own label."""
    options = given(options)
    if naming_items := [name for name in _ITEM_OPTIONS if name in options]:
        labels = {str(label): label for label in data.labels}
        for name in naming_items:
            options[name] = [_label(text, labels, name) for text in options[name]]
    return options


def _label(text: str, labels: dict[str, Hashable], option: str) -> Hashable:
    if text in labels:
        return labels[text]
    similar = " or ".join(map(repr, get_close_matches(text, labels)))
    hint = f"Did you mean {similar}?" if similar else "Run fcamine info to see the items."
    raise ValueError(f"`{option}` names {text!r}, which is no item of the data. {hint}")
