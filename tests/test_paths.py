"""The sizes at which kernels change path: word and block edges, full buffers, each layout."""

import itertools
import os
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import fcamine as fm
from fcamine.bridge import all_rows
from fcamine.engine import (
    by_rows,
    classes,
    duplicates,
    index,
    intervals,
    keys,
    ordering,
    run,
    search,
    transpose,
    transversals,
    twins,
)
from fcamine.engine.lattice import generators, meets, touch
from fcamine.engine.walk import deliver, walker
from tests import naive
from tests.strategies import as_family, random_rows
from tests.test_itemsets import MINERS, each_miner
from tests.test_lattice import PARTS, ROUTES, check, edge_sets

LARGER = {
    "dense": (random_rows(1, 3000, 18, 0.55), 60),
    "sparse": (random_rows(2, 6000, 400, 0.015), 3),
    "wide": (random_rows(3, 40, 700, 0.12), 3),
}


@pytest.fixture
def tiny_buffers(monkeypatch):
    """Each buffer fills at once, and each slice is a few steps, and each pass is shared out."""
    monkeypatch.setattr(walker, "FIRST_ROWS", 1)
    monkeypatch.setattr(walker, "MOST_ROWS", 50)
    monkeypatch.setattr(walker, "FIRST_SCRATCH", 16)
    monkeypatch.setattr(deliver, "SHORTEST_BAND", 1)
    monkeypatch.setattr(deliver, "LONGEST_BAND", 40)
    monkeypatch.setattr(run, "MANY", 160)
    for module in ("arrays", "classes", "grouping", "hashing", "index", "intervals", "sets"):
        monkeypatch.setattr(f"fcamine.engine.{module}.LIGHT", 50)
    monkeypatch.setattr(ordering, "_ROWS_PER_THREAD", 100)
    monkeypatch.setattr(search, "SHORT_SLICE", 3)
    monkeypatch.setattr(search, "LONG_SLICE", 150)
    monkeypatch.setattr(search, "LARGE", 100)
    monkeypatch.setattr(transpose, "FEWEST_CELLS", 10)
    monkeypatch.setattr(intervals, "N_RANGES", 50)
    monkeypatch.setattr(meets, "OUTPUT_EDGES", 1)
    monkeypatch.setattr(transversals, "OUTPUT_ROWS", 3)
    monkeypatch.setattr(transversals, "FIRST_SCRATCH", 1)


def repeated(rows, weights):
    return [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]


def check_closed_by_counting(rows, frame, min_count):
    """Where the naive module is too slow: the sets are closed, and hold each frequent closure."""
    items = sorted(naive.all_items(rows))
    columns = {i: sum(1 << r for r, row in enumerate(rows) if i in row) for i in items}
    family, everything = as_family(frame), (1 << len(rows)) - 1
    extents = {everything}
    for itemset, count in family.items():
        extent = everything
        for item in itemset:
            extent &= columns[item]
        assert extent.bit_count() == count >= min_count
        assert itemset == {i for i in items if extent & columns[i] == extent}
        extents.add(extent)
    for extent, column in itertools.product(extents, columns.values()):
        assert (extent & column).bit_count() < min_count or extent & column in extents


def check_miners_agree(data, min_count):
    one, other = (fm.iceberg_lattice(data, min_count=min_count, algorithm=a) for a in ROUTES[1:])
    for part in PARTS:
        pd.testing.assert_frame_equal(getattr(one, part), getattr(other, part))
    childless = one.concepts.drop(one.edges["parent"].unique())
    assert as_family(fm.maximal_itemsets(data, min_count=min_count)) == as_family(childless)
    assert as_family(fm.frequent_generators(data, min_count=min_count)) == as_family(
        one.generators[1:]
    )


@each_miner
@pytest.mark.parametrize("n_rows", [63, 64, 65, 255, 256, 257, 513, 1500])
def test_rows_at_word_and_block_edges(miner, definition, n_rows):
    rows, min_count = random_rows(n_rows, n_rows, 8, 0.55), 1 + n_rows // 50
    expected = naive.non_empty(definition(rows, min_count))
    assert as_family(miner(rows, min_count=min_count)) == expected


@each_miner
@pytest.mark.parametrize("n_items", [31, 33, 63, 64, 65, 129, 256, 257])
def test_items_at_word_and_code_edges(miner, definition, n_items):
    rows = random_rows(n_items, 70, n_items, 4 / n_items)
    rows += [frozenset([item]) for item in range(n_items)] * 2
    assert as_family(miner(rows, min_count=2)) == naive.non_empty(definition(rows, 2))


@pytest.mark.parametrize("n_items", [2**16, 2**16 + 1])
def test_items_at_the_edge_of_two_bytes(n_items):
    rows = [[item] for item in range(n_items)] + [[0, n_items - 1], [1, n_items - 1, 300]] * 2
    lattice = fm.iceberg_lattice(rows, min_count=1)
    pairs = lattice.concepts[lattice.concepts["itemsets"].itemset.len() > 1]
    assert as_family(pairs) == {frozenset(row): 2 for row in rows[-2:]}
    assert [len(getattr(lattice, part)) for part in PARTS] == [
        n_items + 3,
        n_items + 5,
        n_items + 5,
    ]


@pytest.mark.parametrize(
    ("n_rows", "n_items", "density", "min_count"),
    [
        (3000, 16, 0.55, 150),  # reduction, and tables of full size
        (2500, 70, 0.25, 60),  # reduction on more than a word of entries
        (900, 300, 0.1, 14),  # more entries than a table takes
        (5000, 250, 0.02, 6),  # several sparse levels
        (60, 600, 0.08, 3),  # long lists of single words
    ],
)
def test_larger_data_in_each_layout(n_rows, n_items, density, min_count):
    rows = random_rows(n_items, n_rows, n_items, density)
    closed = fm.closed_itemsets(rows, min_count=min_count)
    assert len(closed) > 500
    check_closed_by_counting(rows, closed, min_count)
    check_miners_agree(rows, min_count)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("shape", LARGER)
def test_full_buffers_and_threads_keep_the_rows_and_their_order(name, shape, request):
    miner, (rows, min_count) = MINERS[name][0], LARGER[shape]
    data = fm.Transactions.from_baskets(rows)
    expected = miner(data, min_count=min_count, n_jobs=1)
    assert len(expected) > 2000
    pd.testing.assert_frame_equal(miner(data, min_count=min_count, n_jobs=3), expected)
    request.getfixturevalue("tiny_buffers")
    assert miner(data, min_count=min_count, n_jobs=5).equals(expected)


@pytest.mark.parametrize("algorithm", ROUTES)
@pytest.mark.parametrize("shape", LARGER)
def test_full_buffers_and_threads_keep_the_lattice(algorithm, shape, request):
    rows, min_count = LARGER[shape]
    expected = fm.iceberg_lattice(rows, min_count=2 * min_count, n_jobs=1)
    frames = [getattr(expected, part) for part in PARTS]
    request.getfixturevalue("tiny_buffers")
    lattice = fm.iceberg_lattice(rows, min_count=2 * min_count, n_jobs=4, algorithm=algorithm)
    assert all(getattr(lattice, part).equals(f) for part, f in zip(PARTS, frames, strict=True))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("over_rows", [False, True])
def test_wide_data_by_folding_and_over_rows(seed, over_rows, monkeypatch):
    monkeypatch.setattr(twins, "FEWEST_ITEMS", 0)
    monkeypatch.setattr(by_rows, "MOST_ROWS", 99 * over_rows)
    monkeypatch.setattr(by_rows, "ITEMS_PER_ROW", 1)
    weights = [1 + (seed * row) % 3 for row in range(9)]
    distinct = [*random_rows(seed, 8, 150, 0.4), frozenset([0] * (seed % 2))]
    rows = repeated(distinct, weights)
    data, min_count = fm.Transactions.from_baskets(distinct, weights=weights), 1 + seed % 3
    expected = naive.closed(rows, min_count)

    lattice = fm.iceberg_lattice(data, min_count=min_count)
    assert as_family(lattice.concepts) == expected
    assert edge_sets(lattice) == naive.edges(expected)
    monkeypatch.setattr(meets, "MOST_CELLS", -1)
    by_walk = fm.iceberg_lattice(data, min_count=min_count, algorithm="closed-first")
    assert by_walk.edges.equals(lattice.edges)
    assert as_family(fm.maximal_itemsets(data, min_count=min_count)) == naive.maximal(
        rows, min_count
    )
    for shortest, longest in (5, None), (2, 9):
        options = {"min_count": min_count, "min_length": shortest, "max_length": longest}
        fitting = {s: c for s, c in expected.items() if shortest <= len(s) <= (longest or 150)}
        assert as_family(fm.closed_itemsets(data, **options)) == fitting
        assert as_family(pd.concat(fm.iter_itemsets(data, **options))) == fitting


def give_up(*args):
    raise generators.TooManyGenerators


@pytest.mark.parametrize("shape", [(30, 16, 0.7, 2), (300, 14, 0.8, 20), (200, 70, 0.1, 1)])
def test_one_walk_gives_what_the_routes_do_that_stand_in_for_it(shape, monkeypatch):
    *size, min_count = shape
    rows = [row | {-1} if row >= {0, 1} else row for row in random_rows(9, *size)]
    with monkeypatch.context() as patch:
        patch.setattr(generators, "by_walk", None)
        frames = [getattr(fm.iceberg_lattice(rows, min_count=min_count), part) for part in PARTS]
    assert len(frames[1]) > len(frames[0]) > 500
    monkeypatch.setattr(touch, "check_number", give_up)
    for algorithm in ROUTES[:2]:
        lattice = fm.iceberg_lattice(rows, min_count=min_count, algorithm=algorithm)
        assert all(getattr(lattice, part).equals(f) for part, f in zip(PARTS, frames, strict=True))


@pytest.mark.parametrize("algorithm", ROUTES)
@pytest.mark.parametrize("n_parents", [8, 9, 16, 17, 40])
def test_concepts_with_many_parents(n_parents, algorithm):
    rows = [[item] for item in range(n_parents)] + [range(n_parents)]
    lattice = fm.iceberg_lattice(rows, min_count=1, algorithm=algorithm)
    assert lattice.parents(n_parents + 1) == list(range(1, n_parents + 1))


@pytest.mark.parametrize("seed", range(4))
def test_large_classes_and_hard_hypergraphs(seed, monkeypatch):
    monkeypatch.setattr(classes, "LARGE_CLASS", 2)
    monkeypatch.setitem(transversals.PATIENCE, "auto", -1)
    monkeypatch.setattr(transversals, "OUTPUT_ROWS", 3)  # no room for a truth table's answer
    rows = random_rows(seed, 12, 14, 0.55)
    expected = naive.generators(rows, 1)
    assert as_family(fm.frequent_generators(rows, min_count=1)) == naive.non_empty(expected)
    for algorithm in ROUTES[1:]:
        lattice = fm.iceberg_lattice(rows, min_count=1, algorithm=algorithm)
        check(lattice, rows, naive.closed(rows, 1), expected)


@pytest.mark.parametrize("algorithm", ["auto", "berge", "mmcs"])
@pytest.mark.parametrize("size", [31, 32, 33, 70])
@pytest.mark.usefixtures("tiny_buffers")
def test_transversals_across_words(algorithm, size):
    """Two disjoint edges and all pairs across them are each other's transversals."""
    halves = {frozenset(range(size)), frozenset(range(size, 2 * size))}
    pairs = list(map(frozenset, itertools.product(*halves)))
    assert set(fm.minimal_transversals(halves, algorithm)["itemsets"]) == set(pairs)
    assert set(fm.minimal_transversals(pairs, algorithm)["itemsets"]) == halves


@pytest.mark.parametrize("n_vertices", [5, 6, 7, 11, 12, 13])
def test_transversals_at_the_edges_of_truth_tables(n_vertices):
    """Each half of the vertices hits each set of just over half: the largest family there is."""
    half = n_vertices // 2
    edges = list(itertools.combinations(range(n_vertices), n_vertices - half + 1))
    expected = set(map(frozenset, itertools.combinations(range(n_vertices), half)))
    assert set(fm.minimal_transversals(edges)["itemsets"]) == expected


@each_miner
def test_duplicate_rows_merge(miner, definition, monkeypatch):
    monkeypatch.setattr(duplicates, "SAMPLE_ROWS", 100)
    rows = random_rows(7, 20, 200, 0.02) * 60 + random_rows(8, 30, 200, 0.02)
    assert (
        len(duplicates.merge_duplicates(all_rows(fm.Transactions.from_baskets(rows))).weights) <= 50
    )
    assert as_family(miner(rows, min_count=61)) == naive.non_empty(definition(rows, 61))


def test_keys_that_collide_change_nothing(monkeypatch):
    real = keys.item_keys

    def poor_at_first(n_items, seed=0):
        return real(n_items, seed) if seed else np.arange(n_items) % 2

    for module in ("index", "miners", "twins", "lattice.touch"):
        monkeypatch.setattr(f"fcamine.engine.{module}.item_keys", poor_at_first)
    monkeypatch.setattr(twins, "FEWEST_ITEMS", 0)
    rows = random_rows(5, 8, 11, 0.6)
    for miner, definition in MINERS.values():
        assert as_family(miner(rows, min_count=2)) == naive.non_empty(definition(rows, 2))
    for algorithm in ROUTES:
        lattice = fm.iceberg_lattice(rows, min_count=1, algorithm=algorithm)
        check(lattice, rows, naive.closed(rows, 1), naive.generators(rows, 1))


@pytest.mark.parametrize("tag_bits", [1, 4])
def test_short_tags_change_nothing(monkeypatch, tag_bits):
    """With millions of sets, many are spilled from the index, and absent keys find rows."""
    rows, min_count = LARGER["dense"]
    calls = [
        lambda: fm.minimal_rare_itemsets(rows, min_count=min_count),
        lambda: fm.association_rules(rows, min_count=200, min_confidence=0.5, basis="all"),
        *(
            lambda route=route: fm.iceberg_lattice(rows, min_count=min_count, algorithm=route).edges
            for route in ROUTES
        ),
    ]
    expected = [call() for call in calls]
    monkeypatch.setattr(index, "MOST_TAG_BITS", tag_bits)
    for call, frame in zip(calls, expected, strict=True):
        assert len(frame) > 1000
        pd.testing.assert_frame_equal(call(), frame)


def test_the_order_does_not_depend_on_the_hash_seed():
    script = (
        "import fcamine as fm;"
        "rows = [{str(w) for w in range(12) if (r + w * w) % 5 < 3} | {r % 3} for r in range(30)];"
        "print(fm.iceberg_lattice(rows, 0.1).generators.to_html(), fm.association_rules(rows, 0.1))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "123"
    }
    assert len(outputs) == 1


@each_miner
def test_a_root_that_shares_the_data_keeps_its_weights(miner, definition, monkeypatch):
    monkeypatch.setattr(search, "LARGE", 1)
    distinct = random_rows(4, 120, 130, 0.02)
    weights = [1 + row % 3 for row in range(120)]
    rows = repeated(distinct, weights)
    data = fm.Transactions.from_baskets(distinct, weights=weights)
    assert as_family(miner(data, min_count=3)) == naive.non_empty(definition(rows, 3))


@pytest.mark.parametrize("most_weight", [1, 3])
@pytest.mark.parametrize("density", [0.01, 0.04], ids=["short stride", "long stride"])
def test_sparse_rows_in_many_bands(density, most_weight, tiny_buffers):
    distinct = [
        row | {0} if i % 3 else row for i, row in enumerate(random_rows(7, 900, 400, density))
    ]
    weights = [1 + row % most_weight for row in range(900)]
    rows = repeated(distinct, weights)
    closed = fm.closed_itemsets(
        fm.Transactions.from_baskets(distinct, weights=weights), min_count=4
    )
    assert len(closed) > 500
    check_closed_by_counting(rows, closed, 4)


def skewed_rows(n_rows):
    """Four common items and 200 rare ones. Item -1 is in all rows with 1 and 2, and -2 in nearly
    all with 0 and 3: the one row that lacks it comes last."""
    rng = np.random.default_rng(n_rows)
    cells = rng.random((n_rows, 204)) < np.append([0.5, 0.4, 0.35, 0.3], np.full(200, 0.006))
    rows = [frozenset(np.flatnonzero(row).tolist()) for row in cells]
    rows = [row | {-1} if row >= {1, 2} else row for row in rows]
    return [row | {-2} if row >= {0, 3} else row for row in rows] + [frozenset([0, 3])]


@pytest.mark.parametrize("most_weight", [1, 3])
@pytest.mark.parametrize("in_bands", [False, True])
def test_thinned_rows_keep_counts_and_closures(most_weight, in_bands, request):
    if in_bands:
        request.getfixturevalue("tiny_buffers")
    distinct, min_count = skewed_rows(10_000), 20 * most_weight
    weights = [1 + row % most_weight for row in range(len(distinct))]
    rows = repeated(distinct, weights)
    data = fm.Transactions.from_baskets(distinct, weights=weights)
    closed = fm.closed_itemsets(data, min_count=min_count)
    check_closed_by_counting(rows, closed, min_count)
    assert fm.closed_itemsets(data, min_count=min_count, algorithm="charm").equals(closed)
    check_miners_agree(data, min_count)
    counts = Counter(subset for row in rows for subset in naive.subsets(row) if subset)
    frequent = {itemset: count for itemset, count in counts.items() if count >= min_count}
    assert as_family(fm.frequent_itemsets(data, min_count=min_count)) == frequent
    rare = as_family(fm.minimal_rare_itemsets(data, min_count=min_count))
    assert rare == {itemset: counts[itemset] for itemset in rare}


@pytest.mark.parametrize("most_weight", [1, 6])
@pytest.mark.parametrize(
    ("n_items", "min_count"), [(66, 4), (129, 1), (256, 4), (257, 5), (320, 7), (520, 16)]
)
def test_bit_rows_at_block_edges_and_powers_of_two(n_items, min_count, most_weight):
    """Item -1 is in most rows. Within those, each of the first nine items has a twin."""
    distinct = [
        row | {-1} | {-2 - item for item in row if item < 9} if i % 4 else row
        for i, row in enumerate(random_rows(n_items, 100, n_items - 10, 0.12))
    ]
    weights = [1 + row % most_weight for row in range(len(distinct))]
    rows = repeated(distinct, weights)
    data = fm.Transactions.from_baskets(distinct, weights=weights)
    closed = fm.closed_itemsets(data, min_count=min_count)
    check_closed_by_counting(rows, closed, min_count)
    by_charm = fm.closed_itemsets(data, min_count=min_count, algorithm="charm")
    assert as_family(by_charm) == as_family(closed)
    check_miners_agree(data, max(min_count, most_weight + 1))


def test_pairs_are_counted_whether_or_not_bit_rows_skip_them():
    rows = random_rows(8, 100, 150, 0.15)
    counts = Counter(frozenset(p) for row in rows for p in itertools.combinations(row, 2))
    options = {"min_count": 3, "min_length": 2, "max_length": 2}
    frequent = as_family(fm.frequent_itemsets(rows, **options))
    rare = as_family(fm.minimal_rare_itemsets(rows, **options))
    assert frequent == {pair: count for pair, count in counts.items() if count >= 3}
    assert rare == {pair: counts[pair] for pair in rare}
    assert len(frequent) + len(rare) == 150 * 149 // 2


def test_the_later_parts_write_to_no_array_of_the_earlier_ones():
    """As joblib hands a lattice to its workers: its arrays are shared, and not to be written."""
    rows, min_count = random_rows(6, 200, 14, 0.5), 2
    lattice, buffers = fm.iceberg_lattice(rows, min_count=min_count), []
    assert len(lattice.concepts) > 100
    pickled = pickle.dumps(lattice, 5, buffer_callback=buffers.append)
    before = [bytes(buffer) for buffer in buffers]
    shared = pickle.loads(pickled, buffers=[buffer.raw().toreadonly() for buffer in buffers])
    rules = shared.rules()
    assert len(shared.generators) > len(shared.concepts)
    assert [bytes(buffer) for buffer in buffers] == before
    pd.testing.assert_frame_equal(rules, lattice.rules())
