"""Questions to a lattice, and stability, against the naive module."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fcamine as fm
from fcamine.engine.lattice import context
from tests import naive
from tests.rules.checks import assert_rules
from tests.strategies import PAPER, databases, random_rows

ITEMS = frozenset(range(5))


@st.composite
def cases(draw):
    """A lattice of weighted data with an excluded item, its rows written out, and its min_count."""
    rows, min_count = draw(databases(max_items=6, max_rows=6))
    weights = [draw(st.sampled_from([1, 1, 1, 0, 2, 3])) for _ in rows[1:]] + [1]
    onehot = pd.DataFrame([[item in row for item in range(6)] for row in rows])
    data = fm.Transactions.from_onehot(onehot.rename(index="r{}".format), weights=weights)
    copies = [(f"r{i}", row & ITEMS) for i, row in enumerate(rows) for _ in range(weights[i])]
    if draw(st.booleans()):
        return fm.concept_lattice(data, exclude=[5]), copies, 0
    return fm.iceberg_lattice(data, min_count=min_count, exclude=[5]), copies, min_count


def check_order(lattice, rows, min_count):
    intents = list(lattice.concepts["itemsets"])
    edges = naive.edges(intents)
    for a, x in enumerate(intents):
        assert lattice.parents(a) == [b for b, y in enumerate(intents) if (y, x) in edges]
        assert lattice.children(a) == [b for b, y in enumerate(intents) if (x, y) in edges]
    for (a, x), (b, y) in itertools.product(list(enumerate(intents))[-8:], repeat=2):
        assert intents[lattice.join(a, b)] == x & y
        if naive.count(rows, x | y) >= min_count:
            assert intents[lattice.meet(a, b)] == naive.closure(rows, x | y, ITEMS)
        else:
            with pytest.raises(ValueError, match="below"):
                lattice.meet(a, b)


@given(cases())
def test_questions(case):
    lattice, copies, min_count = case
    rows, intents = [row for _, row in copies], list(lattice.concepts["itemsets"])
    for itemset in naive.subsets(ITEMS):
        closure, count = naive.closure(rows, itemset, ITEMS), naive.count(rows, itemset)
        assert lattice.closure(itemset) == closure
        assert lattice.support(itemset) == count / len(rows)
        if count >= min_count:
            assert intents[lattice.concept(itemset)] == closure
        else:
            with pytest.raises(ValueError, match=f"count of {count}, below"):
                lattice.concept(itemset)
    for concept, intent in enumerate(intents):
        assert list(lattice.extent(concept)) == sorted({n for n, row in copies if intent <= row})
    check_order(lattice, rows, min_count)


@given(databases(max_items=5))
def test_questions_without_the_rows(case):
    rows, min_count = case
    lattice = fm.Lattice.from_closed(fm.closed_itemsets(rows, min_count=min_count), len(rows))
    for itemset in naive.subsets(ITEMS):
        if (count := naive.count(rows, itemset)) >= min_count:
            assert lattice.closure(itemset) == naive.closure(rows, itemset)
            assert lattice.support(itemset) == count / len(rows)
        else:
            for question in lattice.closure, lattice.support, lattice.concept:
                with pytest.raises(ValueError, match="needs the transactions"):
                    question(itemset)
    check_order(lattice, rows, min_count)


@settings(max_examples=100)
@given(cases())
def test_stability(case):
    lattice, copies, _ = case
    rows, stability = [row for _, row in copies], lattice.stability()
    for intent, delta, lower, upper in lattice.concepts[["itemsets"]].join(stability).values:
        assert delta == naive.delta(rows, intent, ITEMS)
        assert 0 <= lower <= naive.stability(rows, intent, ITEMS) <= upper <= 1
        assert upper == (1 if intent == ITEMS else 1 - 0.5**delta)


@pytest.mark.parametrize("weight", [3, 52, 53, 54, 60, 2000])
def test_the_bounds_of_a_chain_are_tight_and_rounded_outwards(weight):
    data = fm.Transactions.from_baskets([{"a"}, {"a", "b"}], weights=[weight, 1])
    _, lower, upper = fm.concept_lattice(data).stability().iloc[0]
    assert Fraction(lower) <= 1 - Fraction(1, 2**weight) <= Fraction(upper)
    assert upper - lower < 1e-15


@pytest.mark.parametrize("matrix_words", [0, 1 << 18])
@pytest.mark.parametrize(("n_items", "density", "min_count"), [(300, 0.015, 4), (9, 0.7, 90)])
def test_sparse_and_dense_rows_over_many_words(
    n_items, density, min_count, matrix_words, monkeypatch
):
    monkeypatch.setattr(context, "_SMALL_MATRIX", matrix_words)
    monkeypatch.setattr(context, "_MATRIX_WORDS_PER_LISTED", 0)
    rows, weights = random_rows(1, 193, n_items, density), 1 + np.arange(193) % 3
    copies = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    data = fm.Transactions.from_baskets(rows, weights=weights)
    lattice = fm.iceberg_lattice(data, min_count=min_count)
    deltas = lattice.stability()["delta"]
    for concept, intent in lattice.concepts["itemsets"][::5].items():
        holders = [row for row in copies if intent <= row]
        assert deltas[concept] == naive.delta(holders, intent, naive.all_items(holders))
        assert lattice.concept(intent) == concept
        assert list(lattice.extent(concept)) == [r for r, row in enumerate(rows) if intent <= row]


def test_what_needs_the_rows_says_so():
    complete, cut = (
        fm.Lattice.from_closed(fm.closed_itemsets(PAPER, min_count=c), len(PAPER)) for c in (1, 2)
    )
    expected = fm.iceberg_lattice(PAPER, min_count=1).stability()
    pd.testing.assert_frame_equal(complete.stability(), expected)
    for question in cut.stability, lambda: complete.extent(0):
        with pytest.raises(ValueError, match="needs the transactions"):
            question()


def test_bad_items_and_ids():
    lattice = fm.iceberg_lattice(PAPER, min_count=1, exclude=["E"])
    for question in lattice.closure, lattice.support, lattice.concept:
        with pytest.raises(ValueError, match="'Z' is not an item"):
            question(["A", "Z"])
        with pytest.raises(ValueError, match="'E' was excluded"):
            question("E")
    pairwise = (lambda a: lattice.meet(0, a)), (lambda a: lattice.join(a, a))
    for question in lattice.extent, lattice.parents, lattice.children, *pairwise:
        for concept in -1, 7:
            with pytest.raises(ValueError, match="from 0 to 6"):
                question(concept)
        for concept in 1.0, True, "A", None:
            with pytest.raises(TypeError, match="concept id"):
                question(concept)


def test_a_single_label_is_one_item():
    lattice = fm.concept_lattice([{("x", 1), "tea"}, {"tea", 1}, {1}])
    assert lattice.closure(("x", 1)) == {("x", 1), "tea"}
    assert lattice.support("tea") == lattice.support(1) == 2 / 3
    assert lattice.support(("tea", 1)) == 1 / 3


def test_empty_lattices():
    lattice = fm.iceberg_lattice(PAPER, min_count=6)
    assert lattice.support("A") == 0.6
    assert lattice.stability().empty
    with pytest.raises(ValueError, match="empty"):
        lattice.parents(0)
    no_rows = fm.concept_lattice(pd.DataFrame(columns=["a", "b"], dtype=bool))
    assert (no_rows.closure([]), no_rows.support([]), no_rows.concept([])) == ({"a", "b"}, 0, 0)
    assert no_rows.stability().values.tolist() == [[0, 1, 1]]


def test_questions_build_only_what_they_need():
    lattice = fm.concept_lattice(random_rows(0, 200, 200, 0.5), max_memory=2**20)
    assert lattice.closure([0, 1]) == {0, 1}
    assert len(lattice.closure(range(100))) == 200
    small = fm.iceberg_lattice(PAPER, min_count=1)
    small.extent(small.meet(small.join(1, 2), small.concept("A")))
    assert not {"up", "classes", "_walked_generators"} & vars(small._iceberg).keys()


@pytest.mark.parametrize("basis", ["mnr", "luxenburger", "representative", "all"])
def test_rules_of_a_whole_lattice_leave_out_its_empty_bottom(basis):
    rows = random_rows(4, 12, 7, 0.4)
    lattice = fm.concept_lattice(rows)
    assert lattice.concepts["count"].iloc[-1] == 0
    assert_rules(lattice.rules(0, basis=basis), rows, naive.rules(rows, 1, 0, basis))


def test_a_pickle_leaves_the_executor_behind():
    with ThreadPoolExecutor(1) as executor:
        lattice = fm.concept_lattice(PAPER[2:], exclude=["D"], executor=executor)
        lattice.closure("A")
        copy = pickle.loads(pickle.dumps(lattice))
        assert lattice._iceberg.resources.executor is executor
        whole = fm.concept_lattice(PAPER[2:], executor=executor)
        stability = whole.stability()
        whole = pickle.loads(pickle.dumps(whole))
    assert copy.closure("A") == {"A", "B"}
    assert len(copy.edges) == 2
    with pytest.raises(ValueError, match="excluded"):
        copy.support("D")
    pd.testing.assert_frame_equal(whole.stability(), stability)
    assert whole.concept(["A", "D"]) == len(stability) - 1
