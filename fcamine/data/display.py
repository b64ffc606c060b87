"""Previews of transactions, from the first few rows only."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcamine.data.transactions import Transactions

MAX_ROWS = 5
MAX_ITEMS = 8
MAX_CHARACTERS = 40


def as_text(data: Transactions) -> str:
    return text_table(summary(data), _preview(data))


def as_html(data: Transactions) -> str:
    return html_table(summary(data), _preview(data))


def text_table(heading: str, lines: list[tuple[str, str]]) -> str:
    return "\n".join([heading, *(f"  {name}: {items}" for name, items in lines)])


def html_table(heading: str, lines: list[tuple[str, str]]) -> str:
    rows = "".join(
        f'<tr><th>{escape(name)}</th><td style="text-align: left">{escape(items)}</td></tr>'
        for name, items in lines
    )
    # The classes keep MathJax from typesetting the text between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p>{escape(heading)}</p><table>{rows}</table></div>"
    )


def summary(data: Transactions) -> str:
    rows, items = len(data), len(data.labels)
    density = len(data.codes) / max(rows * items, 1)
    weight = "" if data.weights is None else f", total weight {data.n:,}"
    return f"Transactions: {rows:,} rows, {items:,} items, density {100 * density:.3g}%{weight}"


def _preview(data: Transactions) -> list[tuple[str, str]]:
    lines = []
    for row, name in enumerate(data.index[:MAX_ROWS]):
        codes = data.codes[data.offsets[row] : data.offsets[row + 1]]
        items = [_shorten(label) for label in data.labels[codes[:MAX_ITEMS]]]
        if len(codes) > MAX_ITEMS:
            items.append(f"... {len(codes) - MAX_ITEMS:,} more")
        lines.append((_shorten(name), "{" + ", ".join(items) + "}"))
    if len(data) > MAX_ROWS:
        lines.append(("...", f"{len(data) - MAX_ROWS:,} more"))
    return lines


def _shorten(label: Any) -> str:
    text = str(label)
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 3] + "..."
