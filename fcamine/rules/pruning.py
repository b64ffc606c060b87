"""The rule options as tests: first on antecedents, which spares whole walks, then on rules."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from fcamine.engine.rules.improvement import gains
from fcamine.engine.sets import Itemsets
from fcamine.engine.structs import Floats, Int64s
from fcamine.rules.metrics import Counts, lift
from fcamine.rules.options import RuleOptions

Mask = NDArray[np.bool_]


def least_confidence(options: RuleOptions) -> float:
    """A confidence that each rule needs."""
    if options.min_improvement is None or options.allow_empty_antecedent:
        return options.min_confidence
    return max(options.min_confidence, options.min_improvement)


def most_antecedent_count(options: RuleOptions, n: int) -> int:
    """A count that no rule's antecedent exceeds.

    Y occurs at least as often as X ∪ Y, so the lift is at most 1 / support(X), and the improvement
    over the empty antecedent at most 1 - support(X).
    """
    share = 1 / max(1, options.min_lift or 1)
    if options.min_improvement is not None and not options.allow_empty_antecedent:
        share = min(share, 1 - options.min_improvement)
    return min(n, math.ceil(n * (share + 1e-12)))


def short_enough(antecedents: Itemsets, options: RuleOptions) -> Mask:
    starts, ends = antecedents.sets.offsets[:-1], antecedents.sets.offsets[1:]
    fits = ends >= starts if options.allow_empty_antecedent else ends > starts
    if options.max_antecedent_length:
        fits &= ends - starts <= options.max_antecedent_length
    return fits


def may_improve(drops: Floats, counts: Int64s | int, options: RuleOptions) -> Mask:
    """Which antecedents can pass `min_improvement`, given the least count that an item costs each.

    Without that item, a rule loses at most the share `drop / (count + drop)` of its confidence.
    A drop of NaN is unknown, or that of the empty set.
    """
    if options.min_improvement is None:
        return np.ones(len(drops), bool)
    return ~(drops / (counts + drops) <= options.min_improvement)


def strong_enough(counts: Counts, is_empty: Mask, options: RuleOptions) -> Mask:
    """Which rules pass `min_lift`, and `min_improvement` over the empty antecedent."""
    passing = np.ones(len(counts.xy), bool)
    if options.min_lift is not None:
        passing &= lift(counts).value() >= options.min_lift
    if options.min_improvement is not None:
        over_chance = gains(counts.xy, counts.x, counts.y, counts.n)
        passing &= is_empty | (over_chance > options.min_improvement)
    return passing
