"""The command motifs."""

from pathlib import Path
from typing import Any

import click

import fcamine as fm
from fcamine.cli import flags
from fcamine.cli.output import check_target, deliver


@click.command()
@flags.file()
@click.option(
    "-n", "--min-count", type=int, metavar="N", required=True, help="The fewest occurrences."
)
@flags.count("--max-span", help="The most positions that a motif covers, wildcards included.")
@click.option(
    "--count-by",
    type=click.Choice(["positions", "sequences"]),
    help="What an occurrence is; a position by default.",
)
@flags.together(flags.output(), flags.rows, flags.resources)
def motifs(file: Path, output: Path | None, rows: int, **options: Any) -> None:
    """Closed motifs with wildcards in the sequences of a FASTA file."""
    check_target(output, file)
    deliver(fm.closed_motifs(fm.read_fasta(file), **flags.given(options)), output, rows, "motifs")
