"""The command lattice, which also runs where no command is named."""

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
_PARTS = "concepts", "generators", "edges"


@click.command(cls=flags.Command)
@flags.file(required=False)
@flags.threshold
@click.option("--whole", is_flag=True, help="In place of a threshold, the whole concept lattice.")
@flags.min_confidence
@flags.exclude
@click.option("--table", type=click.Choice(_PARTS), help="Give this table instead of a summary.")
@flags.output("a diagram (.svg, .png, .pdf, .dot) or a table (.csv, .tsv, .parquet)")
@flags.rows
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
    if table and is_picture:
        raise click.UsageError("--table needs a .csv, .tsv or .parquet file, not a diagram.")
    if min_confidence is not None and (table or output):
        raise click.UsageError("--min-confidence is for the summary. To keep rules: fcamine rules.")
    check_target(output, file, _PICTURES)
    data, built = _build(file, reading, **options)
    if output is not None and is_picture:
        _draw(built, output)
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


def _draw(built: Any, path: Path) -> None:
    from fcamine.frames.atomic import replacing

    with replacing(path) as draft:
        if path.suffix.lower() == ".dot":
            draft.write_text(built.to_dot(), encoding="utf-8")
        else:
            built.plot().figure.savefig(draft, dpi=150)
    report(path, "diagram")
