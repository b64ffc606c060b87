"""Where a result goes: to a file, to a pipe as CSV, or to a terminal as a table."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fcamine as fm
from fcamine.cli.table import as_table

if TYPE_CHECKING:
    import pandas as pd


def check_target(path: Path | None, file: Path | None, pictures: Collection[str] = ()) -> None:
    """Refuse before the mining what would fail, or do harm, after it."""
    if path is None:
        return
    from fcamine.frames.files import separator_of

    if file is not None and path.exists() and path.samefile(file):
        raise click.UsageError(f"-o would overwrite the input, {file}. Choose another name.")
    if not path.parent.is_dir():
        raise click.UsageError(f"-o names the folder {path.parent}, which does not exist.")
    try:
        if path.suffix.lower() not in pictures:
            separator_of(path)
    except ValueError as error:
        more = f", and that of a diagram in {', '.join(pictures)}" if pictures else ""
        raise click.UsageError(f"{error}{more}.") from None


def is_for_reading(path: Path | None) -> bool:
    return path is None and sys.stdout.isatty()


def deliver(frame: pd.DataFrame, path: Path | None, rows: int, what: str) -> None:
    if is_for_reading(path):
        show(frame, rows, what, "-o FILE for all")
    else:
        fm.write(frame, path or sys.stdout)
        report(path, f"{what}: {len(frame):,}")


def deliver_batches(batches: Iterable[pd.DataFrame], path: Path | None, what: str) -> None:
    from fcamine.frames import write_batches

    n_rows = 0

    def counted(batch: pd.DataFrame) -> pd.DataFrame:
        nonlocal n_rows
        n_rows += len(batch)
        return batch

    write_batches(map(counted, batches), path or sys.stdout)
    report(path, f"{what}: {n_rows:,}")


def show(frame: pd.DataFrame, rows: int, what: str, for_all: str) -> None:
    """Print the first rows, and how many more there are."""
    if len(frame) == 0:
        click.echo(f"No {what}.")
    elif rows:
        click.echo(as_table(frame.head(rows)))
    if len(frame) > rows:
        left_out = f"{len(frame) - rows:,} of {len(frame):,} {what}"
        click.echo(f"... {left_out} not shown. Use --rows N for more, or {for_all}.")


def report(path: Path | None, content: str) -> None:
    """Tell a person, but no log, that a file is complete."""
    if path is not None and sys.stderr.isatty():
        click.echo(f"Wrote {path} ({content}).", err=True)
