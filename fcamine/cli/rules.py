"""The command rules."""

from pathlib import Path
from typing import Any

import click

import fcamine as fm
from fcamine.cli import flags, source
from fcamine.cli.output import check_target, deliver


@click.command(cls=flags.Command)
@flags.file()
@flags.threshold
@flags.min_confidence
@click.option(
    "--basis",
    metavar="NAME",
    help="mnr (the default), reduced-mnr, generic, informative, reduced-informative, "
    "luxenburger, representative or all.",
)
@flags.items("--target", "targets", help="In place of a basis, the rules that predict this item.")
@click.option("--min-lift", type=float, metavar="NUMBER", help="The least lift.")
@flags.fraction("--min-improvement", help="The gain in confidence over simpler rules to exceed.")
@flags.count("--max-antecedent-length", help="The most items on the left.")
@click.option("--allow-empty-antecedent", is_flag=True, help="Keep the rules from no items.")
@click.option(
    "--metrics",
    metavar="NAME,...",
    help="More columns: all, or some of leverage, conviction, zhangs_metric, jaccard, certainty, "
    "kulczynski, p_value.",
)
@flags.together(flags.exclude, flags.output(), flags.rows, flags.resources, flags.reader)
def rules(
    file: Path, reading: dict[str, Any], output: Path | None, rows: int, **options: Any
) -> None:
    """Association rules: by default the minimal non-redundant ones."""
    flags.require_threshold(options)
    check_target(output, file)
    if options["metrics"] not in (None, "all"):
        options["metrics"] = options["metrics"].replace(",", " ").split()
    data = source.read(file, reading)
    deliver(fm.association_rules(data, **source.keywords(options, data)), output, rows, "rules")
