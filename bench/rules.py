"""Rules beside mlxtend, rules per second, and implications. One thread."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import pandas as pd

import fcamine as fm
from bench.measure import best, check_counts, fimi, load, pyfim_on
from bench.tables import Row, at_least, at_most


def _by_mlxtend(onehot: pd.DataFrame, min_support: float, min_confidence: float) -> pd.DataFrame:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    frequent = fpgrowth(onehot, min_support, use_colnames=True)
    return association_rules(frequent, len(onehot), min_threshold=min_confidence)


def rules() -> Iterator[Row]:
    onehot = fimi("mushrooms8416").to_onehot()
    for min_support, bar in (0.3, 30), (0.2, 50):
        options = {"min_support": min_support, "min_confidence": 0.80001}
        ours = best(partial(fm.association_rules, onehot, basis="all", n_jobs=1, **options))
        theirs = best(partial(_by_mlxtend, onehot, **options))
        check_counts("rules", ours.size, theirs.size)
        ratio = theirs.seconds / ours.seconds
        yield {
            "case": f"mushrooms8416 at {min_support}, all, from a one-hot frame",
            "rules": ours.size,
            "s": ours.seconds,
            "measure": "times faster than mlxtend",
            "value": ratio,
            "bar": at_least(ratio, bar),
        }

    for case, options, bar in (
        ("mushroom@1200", {"basis": "all"}, 5),
        ("mushroom@20", {"min_confidence": 0.5}, 5),
        ("chess@2000", {}, 5),
        ("retail@4", {"min_confidence": 0.1}, 5),
        ("chess@1700", {"basis": "reduced-mnr"}, 5),
        ("chess@2000", {"min_improvement": 0.01}, None),
        ("chess@2000", {"max_antecedent_length": 2}, None),
        ("chess@2000", {"min_lift": 1.2}, None),
        ("retail@4", {"targets": [310], "min_confidence": 0.1}, None),
    ):
        data, min_count = load(case)
        lattice = fm.iceberg_lattice(data, min_count=min_count, n_jobs=1)
        ours = best(partial(lattice.rules, **options))
        rate = ours.size / ours.seconds / 1e6
        settings = ", ".join(f"{name}={value}" for name, value in options.items())
        yield {
            "case": f"{case}, {settings or 'mnr'}, from the lattice",
            "rules": ours.size,
            "s": ours.seconds,
            "measure": "million rules a second",
            "value": rate,
            "bar": at_least(rate, bar) if bar else "",
        }

    ours = best(lambda: fm.concept_lattice(fimi("mushroom"), n_jobs=1).implications())
    check_counts("implications", ours.size, 2323)
    ratio = ours.seconds / pyfim_on("mushroom@1").seconds
    yield {
        "case": "mushroom, canonical implications",
        "rules": ours.size,
        "s": ours.seconds,
        "measure": "times pyfim's time on mushroom@1",
        "value": ratio,
        "bar": at_most(ratio, 8),
    }
