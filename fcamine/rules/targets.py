"""Rules that predict chosen items."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import numpy as np

from fcamine.bridge import codes_of
from fcamine.engine.rules.improvement import gains
from fcamine.engine.rules.index import best_subsets, build_index
from fcamine.engine.rules.targets import (
    MOST_TRANSACTIONS,
    Predictors,
    mine_predictors,
    read_predictors,
)
from fcamine.engine.run import Run
from fcamine.engine.sets import make_sets, take
from fcamine.lattice.iceberg import Iceberg
from fcamine.lattice.questions import not_an_item
from fcamine.rules.metrics import Counts, lift
from fcamine.rules.options import RuleOptions
from fcamine.rules.pruning import short_enough
from fcamine.rules.table import Rules, bytes_per_rule, joined, ranked

_TOO_MANY_ANTECEDENTS = "Raise min_support, or set max_antecedent_length."


def target_rules(iceberg: Iceberg, options: RuleOptions, run: Run) -> Rules:
    parts = []
    for target in _codes(iceberg, options.targets or ()):
        predictors = _predictors(iceberg, target, options.max_antecedent_length)
        if len(predictors.joint_counts):
            parts.append(_passing(iceberg, predictors, target, options, run))
    return ranked(joined(parts, len(iceberg.labels)), iceberg.n, run)


def _codes(iceberg: Iceberg, targets: Iterable[Hashable]) -> list[int]:
    """The codes of the frequent targets, in an order that does not depend on the caller's."""
    targets, data = list(targets), iceberg.transactions
    codes = codes_of(iceberg.labels, targets)
    if data is not None and (codes < 0).any():
        is_known = codes_of(data.labels, targets) >= 0
        if not is_known.all():
            unknown = targets[is_known.argmin()]
            raise ValueError(f"The target {not_an_item(unknown, data.labels)}")
    return sorted(codes[codes >= 0].tolist())


def _predictors(iceberg: Iceberg, target: int, max_length: int | None) -> Predictors:
    database, min_count = iceberg.database, iceberg.min_count
    with Run(iceberg.resources, "antecedents", _TOO_MANY_ANTECEDENTS) as run:
        if database is not None and database.counts[target] and database.n <= MOST_TRANSACTIONS:
            return mine_predictors(database, target, min_count, max_length, run)
        return read_predictors(iceberg.concepts, *iceberg.up, *iceberg.generators, target, run)


def _passing(
    iceberg: Iceberg, predictors: Predictors, target: int, options: RuleOptions, run: Run
) -> Rules:
    (generators, joint), n_items = predictors, len(iceberg.labels)
    confidences, target_count = joint / generators.counts, joint.max()
    passing = short_enough(generators, options) & (confidences >= options.min_confidence)
    if options.min_lift is not None:
        counts = Counts.of(generators.counts, target_count, joint, iceberg.n)
        passing &= lift(counts).value() >= options.min_lift
    if options.min_improvement is not None:
        with run.passing():
            best = best_subsets(build_index(generators, n_items, run), confidences, run)
        over_best = gains(joint, generators.counts, joint[best], generators.counts[best])
        passing &= (best < 0) | (over_best > options.min_improvement)

    rows = np.flatnonzero(passing)
    run.charge(len(rows) * bytes_per_rule(options.metrics or ()), len(rows))
    return Rules(
        take(generators.sets, rows, run),
        make_sets(np.arange(len(rows) + 1), np.full(len(rows), target), n_items),
        generators.counts[rows],
        np.full(len(rows), target_count),
        joint[rows],
    )
