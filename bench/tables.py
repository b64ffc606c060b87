"""Rows of measurements as a Markdown table."""

from __future__ import annotations

from typing import Any

Row = dict[str, Any]


def at_least(ratio: float, bar: float) -> str:
    return f"≥ {bar:g}: {'met' if ratio >= bar else '**missed**'}"


def at_most(ratio: float, bar: float) -> str:
    return f"≤ {bar:g}: {'met' if ratio <= bar else '**missed**'}"


def render(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    lines = [columns, ["---", *["--:"] * (len(columns) - 1)]]
    lines += [[_cell(row.get(name, "")) for name in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
