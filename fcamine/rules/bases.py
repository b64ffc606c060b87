"""Each basis as a walk over pairs of an antecedent and a union."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fcamine.engine.miners import FREQUENT, Query, mine
from fcamine.engine.rules.closures import Closures, build_closures
from fcamine.engine.rules.consequents import ConsequentCounter
from fcamine.engine.rules.descent import Descent, Reach, descend
from fcamine.engine.rules.expansion import expand
from fcamine.engine.rules.index import Index, build_index, least_subset_counts
from fcamine.engine.rules.pairs import Pairs, batch_size
from fcamine.engine.rules.splits import Splitting, split
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, concatenate, make_sets
from fcamine.engine.structs import Floats, Int64s
from fcamine.rules.options import RuleOptions
from fcamine.rules.pruning import (
    Mask,
    least_confidence,
    may_improve,
    most_antecedent_count,
    short_enough,
)

if TYPE_CHECKING:
    from fcamine.lattice.iceberg import Iceberg

_REACH = {
    "generic": Reach(own=True, children=False, descendants=False),
    "informative": Reach(own=False, children=True, descendants=True),
    "reduced-informative": Reach(own=False, children=True, descendants=False),
    "mnr": Reach(own=True, children=True, descendants=True),
    "reduced-mnr": Reach(own=True, children=True, descendants=False),
    "luxenburger": Reach(own=False, children=True, descendants=False),
    "representative": Reach(own=True, children=True, descendants=True),
}
_TOO_MANY_ITEMSETS = (
    "basis='all' needs every frequent itemset. Raise min_support, or use basis='mnr', which loses "
    "no information, or targets=[...]."
)


class Basis(NamedTuple):
    """`walk(start, stop)` yields the confident pairs for a part of `range(len(unions.counts))`.

    Over the whole range, the pairs of any one confidence come by descending count.
    """

    antecedents: Itemsets
    unions: Itemsets
    walk: Callable[[int, int], Iterator[Pairs]]
    counter: Index | Closures


class _Antecedents(NamedTuple):
    """Itemsets grouped by concept and, where it is needed, the least count of a smaller one."""

    itemsets: Itemsets
    starts: Int64s
    smaller_counts: Floats | None


def closures_of(iceberg: Iceberg, run: Run) -> Closures:
    parents = iceberg.up
    return build_closures(iceberg.concepts, *parents, len(iceberg.labels), run)


def all_rules(iceberg: Iceberg, options: RuleOptions, run: Run) -> Basis:
    with Run(iceberg.resources, "frequent itemsets", _TOO_MANY_ITEMSETS) as mining:
        if iceberg.database is None:
            frequent = expand(closures_of(iceberg, mining), mining)
        else:
            frequent = mine(iceberg.database, Query(FREQUENT, iceberg.min_count), mining)
    run.charge(frequent.nbytes)
    index = build_index(frequent, len(iceberg.labels), run)
    allowed = may_stay = short_enough(frequent, options)
    if options.min_improvement is not None:
        # The drop only shrinks as an antecedent grows, and its count stays frequent.
        drops = least_subset_counts(index, run) - frequent.counts
        may_stay = allowed & may_improve(drops, iceberg.min_count, options)
        allowed = allowed & may_improve(drops, frequent.counts, options)
    splitting = Splitting(
        index=index,
        allowed=allowed.view(np.uint8),
        may_stay=may_stay.view(np.uint8),
        is_restricted=bool(options.max_antecedent_length or options.min_improvement is not None),
        max_antecedent_count=most_antecedent_count(options, iceberg.n),
        min_confidence=least_confidence(options),
        batch_size=batch_size(frequent.sets),
    )
    return Basis(frequent, frequent, lambda start, stop: split(splitting, start, stop, run), index)


def lattice_basis(iceberg: Iceberg, options: RuleOptions, run: Run) -> Basis:
    source = _antecedents(iceberg, options, run)
    antecedents, descent = source.itemsets, _descent(iceberg, source, options)
    is_kept = None
    if options.basis == "representative":
        is_kept = _representative_test(iceberg, source, options.min_confidence)
    concepts, closures = iceberg.concepts, closures_of(iceberg, run)
    counter = ConsequentCounter(closures, antecedents.sets)

    def walk(start: int, stop: int) -> Iterator[Pairs]:
        for batch in descend(descent, start, stop, run):
            pairs = batch if is_kept is None else batch.select(is_kept(batch))
            yield pairs._replace(consequent_counts=counter.count(pairs))

    return Basis(antecedents, concepts, walk, closures)


def _antecedents(iceberg: Iceberg, options: RuleOptions, run: Run) -> _Antecedents:
    if options.basis == "luxenburger":
        return _Antecedents(iceberg.concepts, np.arange(len(iceberg.concepts.counts) + 1), None)
    generators, starts = iceberg.classes
    if options.basis != "representative" and options.min_improvement is None:
        return _Antecedents(generators, starts, None)
    smaller = least_subset_counts(build_index(generators, len(iceberg.labels), run), run)
    if options.basis != "representative" or options.allow_empty_antecedent or not len(smaller):
        return _Antecedents(generators, starts, smaller)

    # With the empty set barred, single items are minimal, those of every transaction included.
    universal = iceberg.concepts.sets.members(0)
    singles = make_sets(np.arange(len(universal) + 1), universal, len(iceberg.labels))
    others = generators.without_first()
    sets = concatenate([singles, others.sets])
    counts = np.append(np.full(len(universal), iceberg.n), others.counts)
    smaller = np.append(np.zeros(len(universal)), smaller[1:])
    smaller[np.diff(sets.offsets) == 1] = np.nan
    starts = np.append(0, starts[1:] + len(universal) - 1)
    return _Antecedents(Itemsets(sets, counts), starts, smaller)


def _descent(iceberg: Iceberg, source: _Antecedents, options: RuleOptions) -> Descent:
    (antecedents, starts, smaller), reach = source, _REACH[options.basis]
    allowed = short_enough(antecedents, options)
    allowed &= antecedents.counts <= most_antecedent_count(options, iceberg.n)
    if smaller is not None:
        allowed &= may_improve(smaller - antecedents.counts, antecedents.counts, options)
    chosen = np.flatnonzero(allowed)
    descent = Descent(
        antecedents=antecedents.sets,
        chosen=chosen,
        starts=np.searchsorted(chosen, starts),
        concepts=iceberg.concepts.sets,
        counts=iceberg.concepts.counts,
        min_confidence=least_confidence(options),
        to_own=reach.own,
        to_children=reach.children and options.min_confidence < 1,
        to_descendants=reach.descendants,
        batch_size=batch_size(iceberg.concepts.sets),
    )
    if descent.to_children:
        descent.child_starts, descent.children = iceberg.down
    return descent


def _representative_test(
    iceberg: Iceberg, source: _Antecedents, min_confidence: float
) -> Callable[[Pairs], Mask]:
    """A rule is representative unless it still passes with a smaller antecedent or a larger union.

    Kryszkiewicz, "Representative association rules", 1998. NaN stands for having no such rival.
    """
    antecedents, _, smaller = source
    assert smaller is not None
    counts, larger = iceberg.concepts.counts, _largest_child_counts(iceberg)

    def is_representative(pairs: Pairs) -> Mask:
        from_smaller = counts[pairs.unions] / smaller[pairs.antecedents]
        to_larger = larger[pairs.unions] / antecedents.counts[pairs.antecedents]
        return ~(np.fmax(from_smaller, to_larger) >= min_confidence)

    return is_representative


def _largest_child_counts(iceberg: Iceberg) -> Floats:
    counts, starts = iceberg.concepts.counts, iceberg.down.starts
    inner = np.flatnonzero(np.diff(starts))
    largest = np.full(len(counts), np.nan)
    largest[inner] = counts[np.minimum.reduceat(iceberg.down.ids, starts[inner])]
    return largest
