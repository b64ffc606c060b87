"""The command motifs."""

from pathlib import Path
from typing import Any

import click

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
@flags.count("--min-letters", help="The fewest letters in a motif.")
@click.option("--unknown", metavar="LETTERS", help="The letters that only a wildcard matches.")
@flags.together(flags.output(), flags.rows, flags.resources)
def motifs(file: Path, output: Path | None, rows: int, **options: Any) -> None:
    """Closed motifs with wildcards in the sequences of a FASTA file."""
    from fcamine.patterns import closed_motifs

    check_target(output, file)
    deliver(closed_motifs(file, **flags.given(options)), output, rows, "motifs")
