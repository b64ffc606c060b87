"""From a lattice to the finished frame of rules."""

from __future__ import annotations

import pandas as pd

from fcamine.engine.arrays import look_up
from fcamine.engine.rules.differences import differences
from fcamine.engine.rules.improvement import improving
from fcamine.engine.rules.pairs import Pairs
from fcamine.engine.rules.ranking import Pile, Ranker
from fcamine.engine.run import Run
from fcamine.engine.sets import take
from fcamine.lattice.iceberg import Iceberg
from fcamine.rules.bases import Basis, all_rules, lattice_basis
from fcamine.rules.metrics import Counts
from fcamine.rules.options import RuleOptions
from fcamine.rules.pruning import least_confidence, strong_enough
from fcamine.rules.table import Rules, bytes_per_rule, to_frame
from fcamine.rules.targets import target_rules


def rule_frame(iceberg: Iceberg, options: RuleOptions) -> pd.DataFrame:
    """The rules that `options` ask for. Only the parts of the lattice that they need are built."""
    with Run(iceberg.resources, "rules", _advice(options)) as run:
        find_rules = _basis_rules if options.targets is None else target_rules
        rules = find_rules(iceberg.frequent, options, run)
        return to_frame(rules, iceberg.labels, iceberg.n, run, options.metrics or ())


def _advice(options: RuleOptions) -> str:
    advice = (
        "Raise min_confidence or min_support, or prune with min_improvement, min_lift or "
        "max_antecedent_length."
    )
    if options.targets is not None:
        return advice
    smaller = {"all": "mnr", "mnr": "reduced-mnr", "informative": "reduced-informative"}
    basis = f"basis={smaller[options.basis]!r} or " if options.basis in smaller else ""
    return f"{advice} Or ask for fewer rules with {basis}targets=[...]."


def _basis_rules(iceberg: Iceberg, options: RuleOptions, run: Run) -> Rules:
    basis = (all_rules if options.basis == "all" else lattice_basis)(iceberg, options, run)
    antecedents, unions, n_items = basis.antecedents, basis.unions, len(iceberg.labels)
    pairs = _collect(basis, options, iceberg.n, run)
    del basis  # with its caches
    return Rules(
        take(antecedents.sets, pairs.antecedents, run),
        differences(unions.sets, pairs.unions, antecedents.sets, pairs.antecedents, n_items, run),
        look_up(antecedents.counts, pairs.antecedents, run, out=pairs.antecedents),
        pairs.consequent_counts,
        look_up(unions.counts, pairs.unions, run, out=pairs.unions),
    )


def _collect(basis: Basis, options: RuleOptions, n: int, run: Run) -> Pairs:
    """Walk on all threads. A rule is charged when it is found, long before its row is built."""
    cost, width = bytes_per_rule(options.metrics or ()), basis.unions.sets.width
    ranker = Ranker(basis.antecedents, basis.unions, least_confidence(options))
    for_itemsets = []

    def collect(start: int, stop: int) -> Pile:
        pile = Pile()
        for batch in basis.walk(start, stop):
            pairs = _pruned(batch, basis, options, n, run)
            n_bytes = ranker.add(pairs, pile) * width + 16 * len(pairs.unions)  # with two offsets
            for_itemsets.append(n_bytes)
            run.charge(cost * len(pairs.unions) + n_bytes, len(pairs.unions))
        return pile

    piles = run.map_range(collect, len(basis.unions.counts), least=1024)
    run.charge(-sum(for_itemsets))  # they are charged again as they are written
    return ranker.rank(piles, n, run)


def _pruned(pairs: Pairs, basis: Basis, options: RuleOptions, n: int, run: Run) -> Pairs:
    """The pairs that pass `min_lift` and `min_improvement`."""
    if options.min_lift is None and options.min_improvement is None:
        return pairs
    antecedents, offsets = basis.antecedents, basis.antecedents.sets.offsets
    x, xy = antecedents.counts[pairs.antecedents], basis.unions.counts[pairs.unions]
    counts = Counts.of(x, pairs.consequent_counts, xy, n)
    is_empty = offsets[pairs.antecedents] == offsets[pairs.antecedents + 1]
    pairs = pairs.select(strong_enough(counts, is_empty, options))
    if options.min_improvement is None:
        return pairs
    return pairs.select(improving(pairs, antecedents, basis.lookup, options.min_improvement, run))
