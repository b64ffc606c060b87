import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcamine.data import Transactions
from fcamine.engine.rules import pairs
from fcamine.lattice import Lattice, concept_lattice, iceberg_lattice
from fcamine.rules import association_rules
from fcamine.rules.options import BASES
from tests import naive
from tests.rules.checks import (
    COLUMNS,
    as_rules,
    assert_measures,
    assert_ranked,
    assert_rules,
    pruned,
)
from tests.strategies import PAPER, databases, random_rows

confidences = st.sampled_from([0, 0.3, 0.5, 0.75, 1])
pruning = st.fixed_dictionaries(
    {},
    optional={
        "min_lift": st.sampled_from([0.9, 1, 1.25, 2]),
        "min_improvement": st.sampled_from([0, 0, 0.1, 0.25]),
        "max_antecedent_length": st.integers(1, 3),
    },
)


def without_rows(rows, min_count):
    closed = naive.non_empty(naive.closed(rows, min_count))
    frame = pd.DataFrame({"itemsets": list(closed), "count": np.array([*closed.values()], int)})
    return Lattice.from_closed(frame.assign(support=frame["count"] / len(rows)), len(rows))


@pytest.mark.parametrize("basis", BASES)
@given(databases(max_items=6), confidences, st.booleans(), pruning)
@settings(max_examples=40)
def test_basis_equals_its_definition(basis, database, confidence, empty, limits):
    rows, min_count = database
    expected = naive.rules(rows, min_count, confidence, basis, empty)
    lattice = iceberg_lattice(rows, min_count=min_count)
    options = {"basis": basis, "min_confidence": confidence, "allow_empty_antecedent": empty}
    assert_rules(lattice.rules(**options), rows, expected)
    assert_rules(lattice.rules(**options, **limits), rows, pruned(rows, expected, **limits))


@pytest.mark.parametrize("basis", BASES)
@given(databases(max_items=5), confidences, st.booleans())
@settings(max_examples=12)
def test_lattices_without_rows_or_with_a_bottom(basis, database, confidence, empty):
    rows, min_count = database
    options = {"basis": basis, "min_confidence": confidence, "allow_empty_antecedent": empty}
    for lattice, least in (without_rows(rows, min_count), min_count), (concept_lattice(rows), 1):
        expected = naive.rules(rows, least, confidence, basis, empty)
        assert_rules(lattice.rules(**options), rows, expected)


@given(databases(max_copies=3), confidences, st.booleans(), pruning, st.data())
def test_targets_equal_their_definition(database, confidence, empty, limits, data):
    rows, min_count = database
    rows = [*rows, frozenset([0])]
    targets = data.draw(st.sets(st.sampled_from(sorted(naive.all_items(rows))), min_size=1))
    options = {"targets": targets, "min_confidence": confidence, "allow_empty_antecedent": empty}
    for lattice, least in [
        (iceberg_lattice(rows, min_count=min_count), min_count),
        (without_rows(rows, min_count), min_count),
        (concept_lattice(rows), 1),
    ]:
        expected = naive.target_rules(rows, least, confidence, targets, empty)
        assert_rules(lattice.rules(**options, **limits), rows, pruned(rows, expected, **limits))


@pytest.mark.parametrize("basis", ["mnr", "luxenburger", "all"])
def test_improvement_looks_past_the_nearest_subsets(basis):
    rows = random_rows(3, 60, 7, 0.65)
    expected = pruned(rows, naive.rules(rows, 2, 0.5, basis), min_improvement=0)
    assert max(len(x) for x, _ in expected) >= 4
    found = association_rules(rows, min_count=2, min_confidence=0.5, basis=basis, min_improvement=0)
    assert as_rules(found) == expected


@given(databases(), confidences)
def test_mnr_is_lossless(database, confidence):
    """X -> Y has the measures of the weakest rule that covers it from inside its closure."""
    rows, min_count = database
    options = {"min_count": min_count, "min_confidence": confidence, "allow_empty_antecedent": True}
    columns = ["antecedents", "consequents", "support", "confidence"]
    basis = association_rules(rows, **options)[columns]
    derived = {}
    for g, rest, support, conf in basis.itertuples(index=False):
        exact = basis[(basis["antecedents"] == g) & (basis["confidence"] == 1)]
        closure = g.union(*exact["consequents"])
        for x in (g | more for more in naive.subsets(closure - g)):
            for y in filter(None, naive.subsets((g | rest) - x)):
                derived[x, y] = max(derived.get((x, y), (0, 0)), (support, conf))
    every = association_rules(rows, basis="all", **options)[columns]
    assert derived == {(x, y): (s, c) for x, y, s, c in every.itertuples(index=False)}


@pytest.mark.parametrize("n_items", [255, 256, 257, 700, 66000])
def test_any_number_of_items(n_items):
    """Items that occur alone are in no rule."""
    rows = random_rows(n_items, 14, 6, 0.6)
    wide = [*rows, *(frozenset([item]) for item in range(6, n_items))]
    for basis in "mnr", "luxenburger", "all":
        frame = association_rules(wide, min_count=1, min_confidence=0.2, basis=basis)
        assert as_rules(frame) == naive.rules([*rows, frozenset()], 1, 0.2, basis)
        supports = [naive.count(rows, itemset) / len(wide) for itemset in frame["consequents"]]
        assert list(frame["consequent support"]) == supports


def test_long_consequents():
    rows = [frozenset(range(3000)), frozenset(range(1000))]
    frame = association_rules(rows, min_count=1, basis="generic", allow_empty_antecedent=True)
    assert list(frame["consequents"].itemset.len()) == [1000] + [2999] * 2000
    assert list(frame["consequent support"]) == [1] + [0.5] * 2000


def test_sparse_data_whose_items_share_signature_bits():
    rows = random_rows(1, 120, 700, 0.012)
    frame = association_rules(rows, min_count=1, min_confidence=0)
    assert len(frame) > 3000
    assert_measures(frame, rows)


@pytest.mark.parametrize("basis", BASES)
def test_walks_resume_at_full_batches(basis, monkeypatch):
    lattice = iceberg_lattice(random_rows(2, 20, 6, 0.6), min_count=1)
    expected = lattice.rules(basis=basis, min_confidence=0.2)
    for size in 1, 7:
        monkeypatch.setattr(pairs, "BATCH_SIZE", size)
        pd.testing.assert_frame_equal(lattice.rules(basis=basis, min_confidence=0.2), expected)


@pytest.mark.parametrize(
    "options", [{}, {"basis": "all"}, {"min_improvement": 0}, {"targets": [3, 0]}], ids=str
)
def test_threads_give_the_same_rows_in_the_same_order(options):
    rows = random_rows(5, 300, 15, 0.6)
    one, many = (
        association_rules(rows, min_count=8, min_confidence=0.4, n_jobs=n, **options)
        for n in (1, 3)
    )
    assert one.equals(many)
    assert_ranked(one)
    assert_measures(one.iloc[:: len(one) // 100], rows)


@pytest.mark.parametrize("scale", [1, 1000, 10**7, 10**12])
@pytest.mark.parametrize("options", [{}, {"basis": "all"}, {"targets": [1, 2]}], ids=str)
def test_weights_count_as_copies(options, scale):
    rows, weights = random_rows(4, 12, 6, 0.6), np.arange(12) % 4
    copies = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    expected = association_rules(copies, min_count=2, min_confidence=0.3, **options)
    weighted = Transactions.from_baskets(rows, weights=weights * scale)
    found = association_rules(weighted, min_count=2 * scale, min_confidence=0.3, **options)
    assert as_rules(found) == as_rules(expected)
    np.testing.assert_allclose(np.sort(found["lift"]), np.sort(expected["lift"]))
    assert list(found["count"]) == list(expected["count"] * scale)


def test_a_rule_on_the_threshold_is_kept():
    rows = [["a", "b"]] * 3 + [["a"], ["c"]]
    for basis in "mnr", "all":
        frame = association_rules(rows, 0.1, min_confidence=0.75, basis=basis)
        assert (frozenset("a"), frozenset("b")) in as_rules(frame)


def test_an_improvement_on_the_threshold_is_dropped():
    rows = [["a", "b"]] * 4 + [["a"]] + [["b"]] * 3 + [[]] * 2  # 0.8 against 0.7
    for options in {}, {"basis": "all"}, {"targets": ["b"]}:
        assert len(association_rules(rows, 0.1, min_improvement=0.1, **options)) == 0
        assert len(association_rules(rows, 0.1, min_improvement=0.099, **options)) == 1


def test_a_rare_target_prunes_the_search():
    rows = [*random_rows(6, 400, 60, 0.6), *[frozenset([0, 1, 2, "rare"])] * 2]
    frame = association_rules(
        rows, min_count=2, targets=["rare"], min_confidence=0, max_memory=2**24
    )
    assert set(frame["antecedents"]) == set(filter(None, naive.subsets([0, 1, 2])))


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("rows", [[], [[]], [["a"], ["b"]], PAPER])
def test_no_rules_give_the_usual_columns(rows, basis):
    frame = association_rules(rows, min_count=9, basis=basis, min_improvement=0)
    assert list(frame.columns) == COLUMNS
    assert len(frame) == 0
    assert frame.dtypes.equals(association_rules(PAPER, 0.1).dtypes)
