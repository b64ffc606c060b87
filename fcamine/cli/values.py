"""The text of an option as the value that the library takes."""

import re
from decimal import Decimal, DecimalException
from typing import Any

import click

_SIZE = re.compile(r"(\d+\.?\d*) ?(?:([kmgt])(i?))?b?", re.IGNORECASE)


def fraction(text: str) -> float:
    """Read 0.28 or 28%. Both give the same float, so that the same counts pass."""
    try:
        return float(Decimal(text.removesuffix("%")).scaleb(-2 * text.endswith("%")))
    except DecimalException:
        raise ValueError(f"{text!r} is no fraction such as 0.1 or 10%.") from None


def size(text: str) -> int:
    """Read a number of bytes, such as 500MB or 2GiB."""
    if not (match := _SIZE.fullmatch(text)):
        raise ValueError(f"{text!r} is no size such as 500MB or 2GB.")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(Decimal(number) * (1024 if binary else 1000) ** power)


def separator(text: str) -> str:
    return "\t" if text in (r"\t", "tab") else text


def bins(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Any:
    """One cut for all number columns, or a dict of cuts by column."""
    cuts = {column: _cut(cut) for column, _, cut in (text.rpartition("=") for text in texts)}
    if len(cuts) < len(texts) or ("" in cuts and len(cuts) > 1):
        raise click.BadParameter("give it once for all columns, or once for each named column.")
    return cuts.get("", cuts or None)


def _cut(text: str) -> int | list[float]:
    try:
        return [float(edge) for edge in text.split(",")] if "," in text else int(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is no count such as 4, or edges as 0,18,65.") from None
