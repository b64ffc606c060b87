"""Each miner and option against the naive module."""

from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fcamine as fm
from fcamine.engine import top_k
from tests import naive
from tests.strategies import as_family, databases

LECTURE = [{1, 2, 5, 6, 7, 9}, {2, 3, 4, 5}, {1, 2, 7, 8, 9}, {1, 7, 9}, {2, 7, 9}, {2}]

MINERS = {
    "lcm": (fm.closed_itemsets, naive.closed),
    "charm": (lambda *a, **k: fm.closed_itemsets(*a, algorithm="charm", **k), naive.closed),
    "generators": (fm.frequent_generators, naive.generators),
    "frequent": (fm.frequent_itemsets, naive.frequent),
    "maximal": (fm.maximal_itemsets, naive.maximal),
    "rare": (fm.minimal_rare_itemsets, naive.minimal_rare),
}
each_miner = pytest.mark.parametrize(("miner", "definition"), MINERS.values(), ids=MINERS)
few_items = st.frozensets(st.integers(0, 7), max_size=2)


def test_the_lectures_example():
    closed = as_family(fm.closed_itemsets(LECTURE, min_count=3))
    assert {tuple(sorted(s)): c for s, c in closed.items()} == {
        (2,): 5,
        (7, 9): 4,
        (1, 7, 9): 3,
        (2, 7, 9): 3,
    }
    assert len(fm.frequent_itemsets(LECTURE, min_count=3)) == 11
    assert len(fm.maximal_itemsets(LECTURE, min_count=3)) == 2
    assert len(fm.closed_itemsets(LECTURE, min_count=1)) == 9


@each_miner
@given(databases() | databases(max_copies=40))
def test_equals_the_definition(miner, definition, case):
    rows, min_count = case
    frame = miner(rows, min_count=min_count)
    assert as_family(frame) == naive.non_empty(definition(rows, min_count))
    assert frame["count"].is_monotonic_decreasing
    assert frame["support"].tolist() == [count / len(rows) for count in frame["count"]]


@each_miner
@given(databases(), st.integers(0, 4), st.integers(0, 3), few_items, few_items)
def test_options_equal_filtering(miner, definition, case, shortest, spread, include, exclude):
    rows, min_count = case
    longest = max(shortest + spread, 1)
    family = definition([row - exclude for row in rows], min_count)
    expected = {s: c for s, c in family.items() if shortest <= len(s) <= longest and include <= s}
    options = {"min_length": shortest, "max_length": longest, "include": include}
    frame = miner(rows, min_count=min_count, exclude=exclude, **options)
    assert as_family(frame) == naive.non_empty(expected)


@pytest.mark.parametrize("name", ["lcm", "charm", "frequent"])
@given(databases(max_copies=3), st.integers(1, 20), st.integers(1, 3), few_items, st.booleans())
def test_top_k_keeps_the_best_and_their_ties(name, case, k, shortest, include, has_threshold):
    miner, _ = MINERS[name]
    rows, min_count = case
    options = {"min_length": shortest, "include": include}
    full = miner(rows, min_count=min_count if has_threshold else 1, **options)
    expected = full[full["count"] >= full["count"].head(k).min()]
    for few_cells in 0, top_k.FEW_CELLS:
        with mock.patch.object(top_k, "FEW_CELLS", few_cells):
            top = miner(rows, min_count=min_count if has_threshold else None, top_k=k, **options)
        assert as_family(top) == as_family(expected)
        assert top["count"].is_monotonic_decreasing


@each_miner
@given(databases(), st.data())
def test_weights_equal_repeated_rows(miner, definition, case, data):
    rows, _ = case
    weights = data.draw(st.lists(st.integers(0, 70), min_size=len(rows), max_size=len(rows)))
    repeated = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    min_count = data.draw(st.integers(1, len(repeated) + 1))
    extra = {"items": naive.all_items(rows)} if definition is naive.minimal_rare else {}
    expected = naive.non_empty(definition(repeated, min_count, **extra))
    weighted = fm.Transactions.from_baskets(rows, weights=weights)
    assert as_family(miner(weighted, min_count=min_count)) == expected

    scale = 10**11 + 3
    heavy = fm.Transactions.from_baskets(rows, weights=[weight * scale for weight in weights])
    scaled = {itemset: count * scale for itemset, count in expected.items()}
    assert as_family(miner(heavy, min_count=min_count * scale)) == scaled


@given(databases(max_copies=20))
def test_charm_keeps_the_order_of_lcm(case):
    rows, min_count = case
    by_charm = fm.closed_itemsets(rows, min_count=min_count, algorithm="charm")
    by_lcm = fm.closed_itemsets(rows, min_count=min_count, algorithm="lcm")
    pd.testing.assert_frame_equal(by_charm, by_lcm)


@pytest.mark.parametrize("kind", ["closed", "frequent", "maximal"])
@given(databases(), st.integers(1, 3), few_items, st.none() | st.integers(3, 5))
def test_batches_and_counts_equal_the_frame(kind, case, shortest, include, longest):
    rows, min_count = case
    options = {
        "min_count": min_count,
        "min_length": shortest,
        "max_length": longest,
        "include": include,
    }
    frame = getattr(fm, f"{kind}_itemsets")(rows, **options)
    batches = list(fm.iter_itemsets(rows, kind=kind, **options))
    assert all(len(batch) for batch in batches)
    assert as_family(pd.concat([frame[:0], *batches])) == as_family(frame)
    by_length = frame["itemsets"].itemset.len().value_counts().to_dict()
    assert fm.count_itemsets(rows, kind=kind, **options).to_dict() == by_length


@pytest.mark.parametrize("algorithm", ["auto", "berge", "mmcs"])
@given(st.lists(st.frozensets(st.integers(2, 10), max_size=6), max_size=10))
def test_minimal_transversals(algorithm, edges):
    found = list(fm.minimal_transversals(edges, algorithm)["itemsets"])
    assert len(found) == len(set(found))
    assert set(found) == naive.minimal_transversals(edges)
