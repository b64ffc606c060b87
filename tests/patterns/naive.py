"""The pattern kinds, by brute force from their definitions."""

import functools
import itertools
from fractions import Fraction


def positions(sequences, motif):
    return [
        (number, start)
        for number, sequence in enumerate(sequences)
        for start in range(len(sequence) - len(motif) + 1)
        if all(letter in (".", sequence[start + i]) for i, letter in enumerate(motif))
    ]


def closed_motifs(sequences, min_count, max_span=None, count_by="positions", min_letters=1):
    span = max_span or max(map(len, sequences), default=0)
    alphabet = set("".join(sequences)) - {"."}
    motifs = {
        "".join(choice).strip(".")
        for sequence in sequences
        for start in range(len(sequence))
        for choice in itertools.product(*({x, "."} for x in sequence[start : start + span]))
    } - {""}
    closed = {}
    for motif in motifs:
        found = positions(sequences, motif)
        count = len(found if count_by == "positions" else dict(found))
        if count < min_count or len(motif.replace(".", "")) < min_letters:
            continue
        padded = "." * (span - len(motif)) + motif + "." * (span - len(motif))
        longer = (
            (padded[:i] + letter + padded[i + 1 :]).strip(".")
            for i in range(len(padded))
            for letter in alphabet
            if padded[i] == "."
        )
        if all(len(positions(sequences, other)) < len(found) for other in longer):
            closed[motif] = count
    return closed


def subsets(things, least=0):
    things = list(things)
    sizes = range(least, len(things) + 1)
    return itertools.chain.from_iterable(itertools.combinations(things, k) for k in sizes)


def closed_patterns(objects, meet, min_count):
    meets = {functools.reduce(meet, some) for some in subsets(objects, 1)}
    counts = {p: sum(meet(p, other) == p for other in objects) for p in meets}
    return {pattern: count for pattern, count in counts.items() if count >= min_count}


def drawn(points, vertices, edges, origin, unit):
    """A subgraph after the similarity that takes `origin` to (0, 0) and `unit` to (1, 0)."""
    x0, y0, _ = points[origin]
    a, b = points[unit][0] - x0, points[unit][1] - y0

    def place(vertex):
        x, y = points[vertex][0] - x0, points[vertex][1] - y0
        return Fraction(x * a + y * b, a * a + b * b), Fraction(y * a - x * b, a * a + b * b)

    return frozenset(
        [(place(vertex), points[vertex][2]) for vertex in vertices]
        + [(frozenset([place(u), place(v)]), label) for u, v, label in edges]
    )


def shape(points, vertices, edges):
    """Equal for two subgraphs exactly if a similarity takes one to the other."""
    pairs = itertools.permutations(vertices, 2)
    return frozenset(drawn(points, vertices, edges, *pair) for pair in pairs)


def closed_geographs(points, edges, min_count):
    everything = range(len(points))
    views = [
        drawn(points, everything, edges, *pair) for pair in itertools.permutations(everything, 2)
    ]
    closed = {}
    for vertices in subsets(everything, 2):
        for some in subsets(edge for edge in edges if set(edge[:2]) <= set(vertices)):
            pattern = drawn(points, vertices, some, *vertices[:2])
            holders = [view for view in views if pattern <= view]
            if len(holders) >= min_count and frozenset.intersection(*holders) == pattern:
                closed[shape(points, vertices, some)] = len(holders)
    return closed
