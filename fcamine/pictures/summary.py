"""Previews of a lattice, from the parts that it has already computed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fcamine.data import display

if TYPE_CHECKING:
    from fcamine.lattice import Lattice


def as_text(lattice: Lattice) -> str:
    return display.text_table(_heading(lattice), _parts(lattice))


def as_html(lattice: Lattice) -> str:
    return display.html_table(_heading(lattice), _parts(lattice))


def _heading(lattice: Lattice) -> str:
    iceberg = lattice._iceberg
    size = f"{iceberg.n:,} transactions, {len(iceberg.labels):,}"
    if lattice._is_whole:
        return f"Concept lattice: {size} items"
    return f"Iceberg lattice: {size} frequent items, min_count {iceberg.min_count:,}"


def _parts(lattice: Lattice) -> list[tuple[str, str]]:
    known = vars(lattice._iceberg)  # where a cached property leaves its value
    sizes = {
        "concepts": len(known["concepts"].counts) if "concepts" in known else None,
        "generators": len(known["classes"].itemsets.counts) if "classes" in known else None,
        "edges": len(known["up"].ids) if "up" in known else None,
    }
    return [(part, "not computed yet" if n is None else f"{n:,}") for part, n in sizes.items()]
