"""The command info."""

from pathlib import Path
from typing import Any

import click

from fcamine.cli import flags, source
from fcamine.cli.output import check_target, deliver, show

_SUPPORTS = 0.9, 0.5, 0.2, 0.1, 0.05, 0.01, 0.001


@click.command(cls=flags.Command)
@flags.together(flags.file(), flags.output(), flags.rows, flags.reader)
def info(file: Path, reading: dict[str, Any], output: Path | None, rows: int) -> None:
    """The shape, the density and the top items, to choose a threshold.

    With -o, the count of every item.
    """
    from fcamine.data.display import summary

    check_target(output, file)
    data = source.read(file, reading)
    items = data.item_counts.sort_values(ascending=False, kind="stable").reset_index()
    items.insert(0, "support", items["count"] / max(data.n, 1))
    if output is not None:
        deliver(items, output, rows, "items")
        return
    click.echo(summary(data))
    if len(data):
        lengths = data.offsets[1:] - data.offsets[:-1]
        span = f"{lengths.min():,} to {lengths.max():,}"
        click.echo(f"Items in a row: {span}, {lengths.mean():,.1f} on average\n")
    frequent = [f"{(items['support'] >= least).sum():,}" for least in _SUPPORTS]
    for title, cells in ("--min-support", _SUPPORTS), ("frequent items", frequent):
        click.echo(f"{title:<14}" + "".join(f" {cell:>7}" for cell in cells))
    click.echo()
    show(items.astype({"item": object}), rows, "items", "-o FILE for all")
