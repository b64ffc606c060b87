"""Each basis as a walk over pairs of an antecedent and a union."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine.miners import FREQUENT, Query, mine
from fcamine.engine.rules.closures import Closures, build_closures
from fcamine.engine.rules.consequents import ConsequentCounter
from fcamine.engine.rules.descent import Descender, Descent
from fcamine.engine.rules.expansion import expand
from fcamine.engine.rules.index import Index, build_index, least_subset_counts
from fcamine.engine.rules.pairs import Pairs, batch_size
from fcamine.engine.rules.splits import Splitting, split
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets
from fcamine.engine.structs import Floats, Int64s
from fcamine.lattice.iceberg import Iceberg
from fcamine.rules import representative
from fcamine.rules.options import RuleOptions
from fcamine.rules.pruning import least_confidence, may_improve, most_antecedent_count, short_enough


class _Reach(NamedTuple):
    """Which concepts an antecedent is paired with."""

    own: bool
    children: bool
    descendants: bool


_REACH = {
    "generic": _Reach(own=True, children=False, descendants=False),
    "informative": _Reach(own=False, children=True, descendants=True),
    "reduced-informative": _Reach(own=False, children=True, descendants=False),
    "mnr": _Reach(own=True, children=True, descendants=True),
    "reduced-mnr": _Reach(own=True, children=True, descendants=False),
    "luxenburger": _Reach(own=False, children=True, descendants=False),
    "representative": _Reach(own=True, children=True, descendants=True),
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
    lookup: Index | Closures
    """Has the count of any frequent itemset."""


class _Antecedents(NamedTuple):
    """Itemsets grouped by concept and, where it is needed, the least count of a smaller one."""

    itemsets: Itemsets
    starts: Int64s
    smaller_counts: Floats | None


def _closures(iceberg: Iceberg, run: Run) -> Closures:
    return build_closures(iceberg.concepts, *iceberg.up, len(iceberg.labels), run)


def all_rules(iceberg: Iceberg, options: RuleOptions, run: Run) -> Basis:
    with Run(iceberg.resources, "frequent itemsets", _TOO_MANY_ITEMSETS) as mining:
        if iceberg.database is None:
            frequent = expand(_closures(iceberg, mining), mining)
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
    select = None
    if options.basis == "representative":
        smaller = source.smaller_counts
        assert smaller is not None
        select = representative.selector(
            iceberg, antecedents.counts, smaller, options.min_confidence
        )
    concepts, closures = iceberg.concepts, _closures(iceberg, run)
    counter = ConsequentCounter(closures, antecedents.sets)
    descender = Descender(descent)

    def walk(start: int, stop: int) -> Iterator[Pairs]:
        for batch in descender.pairs(start, stop, run):
            pairs = select(batch) if select else batch
            yield pairs._replace(consequent_counts=counter.count(pairs))

    return Basis(antecedents, concepts, walk, closures)


def _antecedents(iceberg: Iceberg, options: RuleOptions, run: Run) -> _Antecedents:
    if options.basis == "luxenburger":
        return _Antecedents(iceberg.concepts, np.arange(len(iceberg.concepts.counts) + 1), None)
    generators, starts = iceberg.generators
    if options.basis != "representative" and options.min_improvement is None:
        return _Antecedents(generators, starts, None)
    smaller = least_subset_counts(build_index(generators, len(iceberg.labels), run), run)
    if options.basis == "representative" and not options.allow_empty_antecedent and len(smaller):
        return _Antecedents(*representative.nonempty_generators(iceberg, smaller))
    return _Antecedents(generators, starts, smaller)


def _descent(iceberg: Iceberg, source: _Antecedents, options: RuleOptions) -> Descent:
    (antecedents, starts, smaller), reach = source, _REACH[options.basis]
    allowed = short_enough(antecedents, options)
    allowed &= antecedents.counts <= most_antecedent_count(options, iceberg.n)
    if smaller is not None:
        allowed &= may_improve(smaller - antecedents.counts, antecedents.counts, options)
    descent = Descent(
        antecedent_offsets=antecedents.sets.offsets,
        allowed=allowed.view(np.uint8),
        starts=starts,
        concept_offsets=iceberg.concepts.sets.offsets,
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
