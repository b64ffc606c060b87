"""Improvement: how far a rule's confidence exceeds that of each rule with a smaller antecedent.

Bayardo, Agrawal and Gunopulos, "Constraint-based rule mining in large, dense databases", 1999.
"""

from __future__ import annotations

import typing
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcamine.engine.index import find
from fcamine.engine.jit import helper, inline, kernel
from fcamine.engine.keys import key_of
from fcamine.engine.rules.closures import Closures, Probe, closure_of, new_probe
from fcamine.engine.rules.differences import differences
from fcamine.engine.rules.index import Index
from fcamine.engine.rules.pairs import Pairs
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, blank_sets, item_at, put_item
from fcamine.engine.slicing import WORK_BUDGET
from fcamine.engine.structs import Bytes, Floats, Int64s, Struct


class _Trial(Struct):
    """Counts come from `index` if `is_indexed`, and from the lattice through `probe` if not."""

    is_indexed: bool
    index: Index
    probe: Probe
    item_keys: Int64s
    antecedents: Sets
    antecedent_rows: Int64s
    antecedent_counts: Int64s
    consequents: Sets
    unions: Int64s
    counts: Int64s
    min_improvement: float
    rival: Sets  # the consequent, then the smaller antecedent
    work: int


def gain(count: int, base: int, rival_count: int, rival_base: int) -> float:
    """`count / base - rival_count / rival_base`, rounded once: 0.8 less 0.7 is not above 0.1."""
    return (1.0 * count * rival_base - 1.0 * rival_count * base) / (1.0 * base * rival_base)


_gain = inline(gain)
gains: Callable[..., Floats] = typing.cast(Any, gain)
"""The same formula for arrays."""


def improving(
    pairs: Pairs, antecedents: Itemsets, unions: Index | Closures, least: float, run: Run
) -> NDArray[np.bool_]:
    """Which rules beat, by more than `least`, all with a smaller antecedent that is not empty."""
    trial = _Trial(is_indexed=isinstance(unions, Index), min_improvement=least)
    if isinstance(unions, Index):
        trial.index, wholes = unions, unions.sets
    else:
        trial.probe, wholes = new_probe(unions), unions.concepts
    trial.item_keys, n_items = unions.item_keys, len(unions.item_keys)
    trial.antecedents, trial.antecedent_rows = antecedents.sets, pairs.antecedents
    trial.antecedent_counts = antecedents.counts[pairs.antecedents]
    trial.unions, trial.counts = pairs.unions, unions.counts[pairs.unions]
    trial.consequents = differences(
        wholes, pairs.unions, antecedents.sets, pairs.antecedents, n_items
    )
    trial.rival = blank_sets(np.zeros(2, np.int64), n_items, wholes.width)
    verdicts, rule = np.empty(len(pairs.unions), np.uint8), 0
    while rule < len(verdicts):
        run.charge(0)
        rule = _judge(trial, rule, verdicts)
    return verdicts.view(np.bool_)


@helper
def _count(trial: _Trial, start: int, end: int, union: int) -> int:
    rival = trial.rival
    rival.offsets[0], rival.offsets[1] = start, end
    key = key_of(rival, 0, trial.item_keys)
    if trial.is_indexed:
        return trial.index.counts[find(trial.index.directory, key)]
    return trial.probe.closures.counts[closure_of(trial.probe, rival, 0, key, union)]


@helper
def _beats(trial: _Trial, rule: int, start: int, end: int) -> bool:
    """Compare with the rule whose antecedent is `rival[start:end]`."""
    trial.work += 8
    rival_base = _count(trial, start, end, trial.unions[rule])
    rival_count = _count(trial, 0, end, trial.unions[rule])
    count, base = trial.counts[rule], trial.antecedent_counts[rule]
    return _gain(count, base, rival_count, rival_base) > trial.min_improvement


@inline
def _improves(trial: _Trial, rule: int) -> bool:
    antecedents, consequents, rival = trial.antecedents, trial.consequents, trial.rival
    start = consequents.offsets[rule + 1] - consequents.offsets[rule]
    for i in range(start):
        put_item(rival, i, item_at(consequents, consequents.offsets[rule] + i))
    first = antecedents.offsets[trial.antecedent_rows[rule]]
    length = antecedents.offsets[trial.antecedent_rows[rule] + 1] - first
    if length < 2:
        return True

    # Most rules lose to an antecedent of one item less. One that does not has a generator as its
    # antecedent, which has no more subsets than there are transactions.
    for dropped in range(length):
        for i in range(length - 1):
            put_item(rival, start + i, item_at(antecedents, first + i + (i >= dropped)))
        if not _beats(trial, rule, start, start + length - 1):
            return False
    for subset in range(1, (1 << length) - 1):
        end = start
        for i in range(length):
            put_item(rival, end, item_at(antecedents, first + i))
            end += (subset >> i) & 1
        if end - start < length - 1 and not _beats(trial, rule, start, end):
            return False
    return True


@kernel
def _judge(trial: _Trial, rule: int, verdicts: Bytes) -> int:
    trial.work = 0
    while rule < len(verdicts) and trial.work < WORK_BUDGET:
        verdicts[rule] = _improves(trial, rule)
        rule += 1
    return rule
