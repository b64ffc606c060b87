"""The options of `read`, and which of them each kind of file takes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

from fcamine.data.table import Bins
from fcamine.data.weights import names_column

LAYOUTS = {
    "baskets": "a row of items for each transaction",
    "onehot": "a column of 0/1 for each item",
    "long": "a row for each transaction and item, with transaction= and item=",
    "table": "columns of categories and numbers",
}
FORMATS = (*LAYOUTS, "fimi", "cxt", "rtab")


@dataclass(frozen=True)
class Options:
    transaction: Any
    item: str | None
    bins: Bins
    weights: Any
    sep: str | None
    decimal: str
    missing: Collection[str] | None
    skip_lines: int | None
    sheet: str | None

    def __post_init__(self) -> None:
        if self.sep is not None and (len(self.sep) != 1 or self.sep in '"\r\n'):
            raise ValueError(f"`sep` must be one character that is no quote, not {self.sep!r}.")
        if self.decimal not in (".", ","):
            raise ValueError(f"`decimal` must be '.' or ',', not {self.decimal!r}.")
        if self.skip_lines is not None and self.skip_lines < 0:
            raise ValueError("`skip_lines` must be 0 or more.")
        if not all(isinstance(name, str) for name in self.columns):
            raise TypeError("`transaction` and `item` name columns of the file, so are strings.")

    @property
    def weights_column(self) -> str | None:
        return self.weights if names_column(self.weights) else None

    @property
    def columns(self) -> list[str]:
        """All the columns that the options name as `transaction`, `item` or `weights`."""
        keys = self.transaction if isinstance(self.transaction, list) else [self.transaction]
        return [name for name in (*keys, self.item, self.weights_column) if name is not None]

    def implied_format(self, format: str | None) -> str | None:
        """`format`, or the one that the other options need."""
        if format is not None and format not in FORMATS:
            raise ValueError(f"`format` must be one of {', '.join(FORMATS)}, not {format!r}.")
        if format is None and (self.transaction is not None or self.item is not None):
            format = "long"
        if format is None and self.bins is not None:
            format = "table"
        if format != "long":
            self.refuse(f"format={format!r}", "transaction", "item")
        if format != "table":
            self.refuse(f"format={format!r}", "bins")
        return format

    def refuse(self, where: str, *names: str) -> None:
        """An option that would have no effect is an error, not ignored."""
        for name in names:
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` does not apply to {where}.")

    def require_long_columns(self, columns: list[str]) -> None:
        if self.transaction is None or self.item is None:
            raise ValueError(f"name two of its columns as transaction= and item=: {columns[:20]}.")


def ask_for_layout(first_row: list[str]) -> NoReturn:
    choices = "; ".join(f"{layout!r} for {meaning}" for layout, meaning in LAYOUTS.items())
    shown = ", ".join(repr(text[:30]) for text in first_row[:12])
    raise ValueError(f"its layout is not clear. Pass format= {choices}. It starts with {shown}.")
