"""Every result of the package, computed straight from its definition. Slow and plain on purpose.

`rows` is a list of frozensets, and a family of itemsets is a dict from frozenset to count.
"""

import math
from fractions import Fraction
from itertools import combinations


def subsets(items):
    items = list(items)
    return [frozenset(c) for size in range(len(items) + 1) for c in combinations(items, size)]


def all_items(rows):
    return frozenset().union(*rows)


def count(rows, itemset):
    return sum(itemset <= row for row in rows)


def closure(rows, itemset, items=None):
    everything = all_items(rows) if items is None else frozenset(items)
    return everything.intersection(*(row for row in rows if itemset <= row))


def non_empty(family):
    return {itemset: c for itemset, c in family.items() if itemset}


def minimal(family):
    return {a for a in family if not any(b < a for b in family)}


# Itemsets. The empty set is included wherever the definition holds for it.


def frequent(rows, min_count):
    occurring = {itemset for row in set(rows) for itemset in subsets(row)}
    return {s: c for s in occurring if (c := count(rows, s)) >= min_count}


def meets(objects, meet):
    """The meets of all non-empty selections of the objects."""
    found = set()
    for new in set(objects):
        found |= {new} | {meet(new, old) for old in found}
    return found


def closed(rows, min_count):
    return {s: c for s in meets(rows, frozenset.__and__) if (c := count(rows, s)) >= min_count}


def generators(rows, min_count):
    """Grown level by level, since each subset of a generator is one."""
    found, level, items = {}, {frozenset()}, all_items(rows)
    while level:
        counts = {s: count(rows, s) for s in level}
        new = {
            s: c
            for s, c in counts.items()
            if c >= min_count and all(count(rows, s - {i}) > c for i in s)
        }
        found |= new
        level = {s | {i} for s in new for i in items - s}
    return found


def maximal(rows, min_count):
    family = closed(rows, min_count)
    return {s: c for s, c in family.items() if not any(s < other for other in family)}


def minimal_rare(rows, min_count, items=None):
    family = frequent(rows, min_count)
    larger = {s | {i} for s in family for i in (all_items(rows) if items is None else items)}
    return {s: count(rows, s) for s in larger - set(family) if all(s - {i} in family for i in s)}


def minimal_transversals(edges):
    return minimal([s for s in subsets(all_items(edges)) if all(s & edge for edge in edges)])


# Lattices


def edges(intents):
    """The pairs (parent, child) of the Hasse diagram."""
    return {(p, c) for p in intents for c in minimal([c for c in intents if p < c])}


def whole_lattice(rows, items):
    bottom = frozenset(items)
    return closed(rows, 1) | {bottom: count(rows, bottom)}


def delta(rows, intent, items):
    """The least count lost by adding an item; all of the count where there is none to add."""
    kept = (count(rows, intent | {i}) for i in frozenset(items) - intent)
    return count(rows, intent) - max(kept, default=0)


def stability(rows, intent, items):
    """The share of the subsets of the extent that have this intent."""
    extent = [row for row in rows if intent <= row]
    picks = subsets(range(len(extent)))
    same = sum(closure([extent[i] for i in pick], frozenset(), items) == intent for pick in picks)
    return Fraction(same, len(picks))


def canonical_implications(rows, min_count, items):
    """P -> cl(P) - P for each pseudo-closed P. A `min_count` of 0 gives the whole basis."""
    pseudo = {}
    for s in sorted(frequent(rows, min_count), key=len) if min_count else subsets(items):
        full = closure(rows, s, items)
        if full != s and all(pseudo[p] <= s for p in pseudo if p < s):
            pseudo[s] = full
    return {(p, full - p) for p, full in pseudo.items()}


def direct_implications(rows, min_count, items):
    """P -> what P implies and none of its proper subsets does, where that is something."""
    found = set()
    for s in subsets(items):
        known = s.union(*(closure(rows, s - {i}, items) for i in s))
        if (new := closure(rows, s, items) - known) and count(rows, s) >= min_count:
            found.add((s, new))
    return found


# Rules, as pairs (antecedent, consequent)


def confidence(rows, rule):
    return Fraction(count(rows, rule[0] | rule[1]), count(rows, rule[0]))


def rules(rows, min_count, min_confidence, basis, allow_empty_antecedent=False):
    def passes(x, y):
        confident = count(rows, x | y) / count(rows, x) >= min_confidence
        return bool(y) and confident and bool(x or allow_empty_antecedent)

    def passing(pairs):
        return {(x, z - x) for x, z in pairs if passes(x, z - x)}

    if basis in ("all", "representative"):
        every = passing((x, z) for z in frequent(rows, min_count) for x in subsets(z))
        if basis == "all":
            return every
        return {
            (x, y)
            for x, y in every
            if not any((a, b) != (x, y) and a <= x and a | b >= x | y for a, b in every)
        }

    intents = closed(rows, min_count)
    covers = edges(intents)
    closures = {g: closure(rows, g) for g in generators(rows, min_count)}
    generic = set(closures.items())
    informative = {(g, d) for g, c in generic for d in intents if c < d}
    reduced = {(g, d) for g, d in informative if (closures[g], d) in covers}
    pairs = {
        "generic": generic,
        "informative": informative,
        "reduced-informative": reduced,
        "mnr": generic | informative,
        "reduced-mnr": generic | reduced,
        "luxenburger": covers,
    }
    return passing(pairs[basis])


def target_rules(rows, min_count, min_confidence, targets, allow_empty_antecedent=False):
    return {
        (g, frozenset([t]))
        for g, c in generators(rows, min_count).items()
        for t in targets
        if t not in g and (g or allow_empty_antecedent)
        if (both := count(rows, g | {t})) >= min_count and both / c >= min_confidence
    }


def improvement(rows, rule):
    """How far the confidence exceeds that of every rule with a smaller antecedent, if any."""
    x, y = rule
    others = [confidence(rows, (smaller, y)) for smaller in subsets(x) if smaller != x]
    return confidence(rows, rule) - max(others, default=-math.inf)
