"""Rules with their itemsets written out, and the frame that shows them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fcamine.bridge import frame_of, itemset_column
from fcamine.engine.rules.ranking import by_confidence
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, concatenate, make_sets, take
from fcamine.engine.slicing import LONG, slices
from fcamine.engine.structs import Int64s, blank
from fcamine.rules.metrics import EXTRA_METRICS, STANDARD_METRICS, Counts


class Rules(NamedTuple):
    antecedents: Sets
    consequents: Sets
    antecedent_counts: Int64s
    consequent_counts: Int64s
    counts: Int64s

    def take(self, rows: Int64s, run: Run) -> Rules:
        sides = take(self.antecedents, rows, run), take(self.consequents, rows, run)
        return Rules(*sides, *(counts[rows] for counts in self[2:]))


def bytes_per_rule(metrics: Iterable[str]) -> int:
    """What a rule needs besides its itemsets: its numbers in the frame, and room to sort it."""
    return 8 * (len(STANDARD_METRICS) + len(list(metrics)) + 4)


def joined(parts: list[Rules], n_items: int) -> Rules:
    if len(parts) == 1:
        return parts[0]
    if not parts:
        nothing = np.zeros(0, np.int64)
        sets = make_sets(np.zeros(1, np.int64), nothing, n_items)
        return Rules(sets, sets, nothing, nothing, nothing)
    antecedents, consequents, *counts = map(list, zip(*parts, strict=True))
    sides = concatenate(antecedents), concatenate(consequents)
    return Rules(*sides, *map(np.concatenate, counts))


def ranked(rules: Rules, n: int, run: Run) -> Rules:
    """The rules by descending confidence, then count. Ties keep their order."""
    by_count = np.argsort(-rules.counts, kind="stable")
    counts, bases = rules.counts[by_count], rules.antecedent_counts[by_count]
    confidences = np.divide(counts, bases, out=np.ones(len(counts)), where=bases > 0)
    return rules.take(by_count[run.call(by_confidence, len(counts), confidences, n)], run)


def to_frame(
    rules: Rules, labels: np.ndarray, n: int, run: Run, metrics: Iterable[str] = ()
) -> pd.DataFrame:
    """The standard frame of rules that are already in order. It shares their arrays."""
    formulas = STANDARD_METRICS | {name: EXTRA_METRICS[name] for name in metrics}
    values = {name: blank(len(rules.counts), float) for name in formulas}
    step = LONG // 8 if "p_value" in formulas else LONG  # that one is a long sum for each rule

    def measure(start: int, stop: int) -> None:
        for part in slices(start, stop, run, step):
            x, y, xy = (column[part] for column in rules[2:])
            counts = Counts.of(x, y, xy, n)
            for name, formula in formulas.items():
                formula(counts).value(out=values[name][part])

    run.map_range(measure, len(rules.counts), least=1 << 15)
    columns = {
        "antecedents": itemset_column(rules.antecedents, labels),
        "consequents": itemset_column(rules.consequents, labels),
        **{name: values.pop(name) for name in STANDARD_METRICS},
        "count": rules.counts,
        **values,
    }
    return frame_of(columns)
