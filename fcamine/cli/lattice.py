"""The commands lattice, which also runs where none is named, and implications."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fcamine as fm
from fcamine.cli import flags, source
from fcamine.cli.output import check_target, deliver, report, show

if TYPE_CHECKING:
    from fcamine.lattice import Lattice

_PICTURES = ".svg", ".png", ".pdf", ".dot"
_DRAWING_OPTIONS = "labels", "max_concepts", "around"
_PARTS = "concepts", "generators", "edges"
_whole = click.option("--whole", is_flag=True, help="In place of a threshold, the whole lattice.")


@click.command(cls=flags.Command)
@flags.file(required=False)
@flags.threshold
@_whole
@flags.min_confidence
@flags.exclude
@click.option("--table", type=click.Choice(_PARTS), help="Give this table instead of a summary.")
@flags.output("a diagram (.svg, .png, .pdf, .dot) or a table (.csv, .tsv, .parquet)")
@flags.rows
@click.option("--labels", type=click.Choice(["full", "reduced"]), help="The labels of a diagram.")
@flags.count("--max-concepts", help="The most concepts in a diagram, which says if there are more.")
@flags.items("--around", help="Draw only the neighbours of the concept with this item.")
@click.option(
    "--algorithm",
    type=click.Choice(["auto", "snow-touch", "closed-first"]),
    help="The result is the same.",
)
@flags.together(flags.resources, flags.reader)
def lattice(
    file: Path | None,
    reading: dict[str, Any],
    min_confidence: float | None,
    table: str | None,
    output: Path | None,
    rows: int,
    **options: Any,
) -> None:
    """The lattice: its size and top rules, a table or a diagram.

    Without FILE, that of a built-in example.
    """
    is_picture = output is not None and output.suffix.lower() in _PICTURES
    drawing = flags.given({name: options.pop(name) for name in _DRAWING_OPTIONS})
    if drawing and not is_picture:
        raise click.UsageError("--labels, --max-concepts and --around need -o with a diagram.")
    if table and is_picture:
        raise click.UsageError("--table needs a .csv, .tsv or .parquet file, not a diagram.")
    if min_confidence is not None and (table or output):
        raise click.UsageError("--min-confidence is for the summary. To keep rules: fcamine rules.")
    check_target(output, file, _PICTURES)
    data, built = _build(file, reading, **options)
    if output is not None and is_picture:
        _draw(built, output, source.keywords(drawing, data))
    elif table or output:
        part = table or "concepts"
        frame = getattr(built, part)
        frame = frame.reset_index(names="concept") if part == "concepts" else frame
        deliver(frame, output, rows, part)
    else:
        rules = built.rules(**flags.given({"min_confidence": min_confidence}))
        sizes = ", ".join(f"{len(getattr(built, part)):,} {part}" for part in _PARTS)
        name = file or "Built-in example"
        click.echo(f"{name}: {data.n:,} transactions, {len(data.labels):,} items")
        click.echo(f"Lattice: {sizes}\nMinimal non-redundant rules: {len(rules):,}\n")
        show(rules, rows, "rules", "fcamine rules for all" if file else "--help for the rest")


@click.command(cls=flags.Command)
@flags.together(flags.file(), flags.threshold, _whole)
@click.option(
    "--basis",
    type=click.Choice(["canonical", "direct"]),
    help="Duquenne-Guigues (the default), or the proper premises.",
)
@flags.together(flags.exclude, flags.output(), flags.rows, flags.resources, flags.reader)
def implications(
    file: Path,
    reading: dict[str, Any],
    basis: str | None,
    output: Path | None,
    rows: int,
    **options: Any,
) -> None:
    """A basis of the rules that hold without exception."""
    check_target(output, file)
    _, built = _build(file, reading, **options)
    deliver(built.implications(**flags.given({"basis": basis})), output, rows, "implications")


def _build(
    file: Path | None, reading: dict[str, Any], whole: bool, **options: Any
) -> tuple[Any, Lattice]:
    has_threshold = options["min_support"] is not None or options["min_count"] is not None
    if whole and has_threshold:
        raise click.UsageError("--whole takes the place of a threshold. Give one or the other.")
    if file is None and reading:
        raise click.UsageError("Name the FILE to read.")
    if file is None and not (whole or has_threshold):
        options["min_count"] = source.EXAMPLE_COUNT
    if not whole:
        flags.require_threshold(options)
    data = source.read(file, reading) if file else source.example()
    build = fm.concept_lattice if whole else fm.iceberg_lattice
    return data, build(data, **source.keywords(options, data))


def _draw(built: Lattice, path: Path, drawing: dict[str, Any]) -> None:
    from fcamine.frames.atomic import replacing

    with replacing(path) as draft:
        if path.suffix.lower() == ".dot":
            draft.write_text(built.to_dot(**drawing), encoding="utf-8")
        else:
            figure: Any = built.plot(**drawing).figure
            figure.savefig(draft, dpi=150)
    report(path, "diagram")
