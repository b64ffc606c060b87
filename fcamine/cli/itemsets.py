"""The commands closed, frequent, maximal, generators and rare."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import click

import fcamine as fm
from fcamine.cli import flags, source
from fcamine.cli.output import check_target, deliver, deliver_batches, is_for_reading

# What a result may take to be sorted. The work lost in finding that it takes more is as small.
SORTING_MEMORY = 512_000_000

_MINERS = {
    "closed": ("closed_itemsets", "closed itemsets"),
    "frequent": ("frequent_itemsets", "frequent itemsets"),
    "maximal": ("maximal_itemsets", "maximal itemsets"),
    "generators": ("frequent_generators", "generators"),
    "rare": ("minimal_rare_itemsets", "minimal rare itemsets"),
}

_top_k = flags.count("-k", "--top-k", help="The N most frequent, and all that tie with the last.")
_stream = click.option(
    "--stream",
    is_flag=True,
    help="Write rows as they are found, unsorted. A result too large to sort is streamed anyway.",
)
_algorithm = click.option(
    "--algorithm", type=click.Choice(["auto", "lcm", "charm"]), help="The result is the same."
)


def _command(kind: str, summary: str, *more: flags.Decorator) -> click.Command:
    @click.command(kind, cls=flags.Command, help=summary)
    @flags.file()
    @flags.threshold
    @flags.count("--min-length", help="The fewest items in an itemset.")
    @flags.count("--max-length", help="The most items in an itemset.")
    @flags.items("--include", help="Keep the itemsets that have this item.")
    @flags.exclude
    @flags.together(flags.output(), flags.rows, *more, flags.resources, flags.reader)
    def command(
        file: Path, reading: dict[str, Any], output: Path | None, rows: int, **options: Any
    ) -> None:
        flags.require_threshold(options, "top_k")
        check_target(output, file)
        data = source.read(file, reading)
        _mine(kind, data, source.keywords(options, data), output, rows)

    return command


def _mine(kind: str, data: Any, options: dict[str, Any], output: Path | None, rows: int) -> None:
    function, what = _MINERS[kind]
    can_stream = "stream" in options and "top_k" not in options
    if options.pop("stream", False):
        frame = None
    elif can_stream and options.get("algorithm") != "charm" and not is_for_reading(output):
        frame = _sorted_if_it_fits(function, data, options)
    else:
        frame = getattr(fm, function)(data, **options)
    if frame is not None:
        deliver(frame, output, rows, what)
        return
    options.pop("max_memory", None)  # a stream keeps no result
    with closing(cast(Generator, fm.iter_itemsets(data, kind=kind, **options))) as batches:
        deliver_batches(batches, output, what)


def _sorted_if_it_fits(function: str, data: Any, options: dict[str, Any]) -> Any:
    from fcamine.engine.limits import free_memory

    budget = options.get("max_memory", min(SORTING_MEMORY, free_memory() // 2))
    try:
        return getattr(fm, function)(data, **options | {"max_memory": budget})
    except fm.ResultTooLarge:
        click.echo(
            f"The result is too large to sort in {budget:,} bytes, so all its rows are written "
            "as they are found, in no fixed order. Raise --max-memory to sort them.",
            err=True,
        )
        return None


COMMANDS = [
    _command(
        "closed",
        "Frequent itemsets that lose count with any item more.",
        _top_k,
        _algorithm,
        _stream,
    ),
    _command("frequent", "All frequent itemsets.", _top_k, _stream),
    _command("maximal", "Frequent itemsets that have no frequent superset.", _stream),
    _command("generators", "Frequent itemsets that gain count with any item less."),
    _command("rare", "Infrequent itemsets whose subsets are all frequent."),
]
