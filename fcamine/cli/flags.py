"""The options that several commands share. Each has the name of the library's keyword."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click import option

from fcamine.cli import values

Decorator = Callable[[Any], Any]


class ReaderOption(click.Option):
    """An option of `fcamine.read`."""


class Command(click.Command):
    """Hands the reader's options on as one dict, `reading`, and lists them apart in the help."""

    def invoke(self, ctx: click.Context) -> Any:
        names = [str(param.name) for param in self.params if isinstance(param, ReaderOption)]
        ctx.params["reading"] = given({name: ctx.params.pop(name) for name in names})
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for title, is_reader in ("Options", False), ("Reading FILE", True):
            listed = (param for param in options if isinstance(param, ReaderOption) == is_reader)
            with formatter.section(title):
                formatter.write_dl(filter(None, (param.get_help_record(ctx) for param in listed)))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed. The defaults of the others are the library's."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def require_threshold(options: dict[str, Any], *others: str) -> None:
    """Say so before a long file is read."""
    if all(options.get(name) is None for name in ("min_support", "min_count", *others)):
        raise click.UsageError(
            "Give a threshold, such as --min-support 0.1 or --min-count 5. "
            "To choose one, run fcamine info on the file."
        )


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def count(*names: str, help: str) -> Decorator:
    return option(*names, type=int, metavar="N", help=help)


def fraction(*names: str, help: str) -> Decorator:
    return option(*names, type=values.fraction, metavar="FRACTION", help=help)


def items(*names: str, help: str) -> Decorator:
    return option(*names, multiple=True, metavar="ITEM", help=f"{help} Repeat it for several.")


def file(required: bool = True) -> Decorator:
    kind = click.Path(exists=True, dir_okay=False, path_type=Path)
    return click.argument("file", type=kind, required=required)


def output(kinds: str = ".csv, .tsv (both also as .gz) or .parquet") -> Decorator:
    path = click.Path(dir_okay=False, readable=False, path_type=Path)
    return option("-o", "--output", type=path, help=f"Write the whole result: {kinds}.")


def _reader(name: str, metavar: str, help: str, **more: Any) -> Decorator:
    return option(name, cls=ReaderOption, metavar=metavar, help=help, **more)


rows = option(
    "--rows",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="The rows of a table for reading; 10 by default. Files and CSV have all.",
)
threshold = together(
    fraction("-s", "--min-support", help="The least share of the transactions: 0.1 or 10%."),
    count("-n", "--min-count", help="The least number of transactions."),
)
min_confidence = fraction("-c", "--min-confidence", help="The least confidence; 0.8 by default.")
exclude = items("--exclude", help="Mine as if this item were not in the data.")
resources = together(
    count("-j", "--jobs", "n_jobs", help="Threads; by default one for each core."),
    option("--max-memory", type=values.size, metavar="SIZE", help="For the result, such as 2GB."),
    option(
        "--progress/--no-progress",
        default=None,
        help="By default shown where standard error is a terminal.",
    ),
)
reader = together(
    _reader(
        "--format",
        "NAME",
        "baskets, onehot, long, table, fimi, cxt or rtab; by default from the name and content.",
    ),
    _reader("--transaction", "COLUMN", "The column that names the order.", multiple=True),
    _reader("--item", "COLUMN", "The column that names the product."),
    _reader(
        "--bins",
        "[COLUMN=]CUT",
        "Cut number columns into so many bins (4) or at these edges (age=0,18,65).",
        multiple=True,
        callback=values.bins,
    ),
    _reader("--weights", "COLUMN", "The column that says how often a transaction counts."),
    _reader("--sep", "CHAR", "By default comma, semicolon or tab.", type=values.separator),
    _reader("--decimal", "CHAR", "The decimal mark; a point by default."),
    _reader("--missing", "TEXT", "A text that is an empty cell, such as NA.", multiple=True),
    _reader("--skip-lines", "N", "The number of lines above the header.", type=int),
    _reader("--sheet", "NAME", "The worksheet of a workbook."),
    _reader("--encoding", "NAME", "utf-8 by default."),
)
