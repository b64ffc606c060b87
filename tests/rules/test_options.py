import numpy as np
import pytest

from fcamine.errors import ResultTooLarge
from fcamine.rules import association_rules
from tests import naive
from tests.rules.checks import COLUMNS, assert_rules
from tests.rules.test_bases import without_rows
from tests.strategies import PAPER, random_rows


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_confidence": 80}, ValueError, "from 0 to 1"),
        ({"min_confidence": np.nan}, ValueError, "min_confidence"),
        ({"min_confidence": "0.8"}, TypeError, "min_confidence"),
        ({"min_lift": -1}, ValueError, "min_lift"),
        ({"min_improvement": -0.1}, ValueError, "min_improvement"),
        ({"min_improvement": True}, TypeError, "min_improvement"),
        ({"max_antecedent_length": 0}, ValueError, "1 or more"),
        ({"max_antecedent_length": 1.5}, ValueError, "whole number"),
        ({"allow_empty_antecedent": "no"}, TypeError, "True or False"),
        ({"basis": "minimal"}, ValueError, "'reduced-mnr'"),
        ({"metrics": ["p"]}, ValueError, "'p_value'"),
        ({"metrics": 1}, TypeError, "list of names"),
        ({"targets": []}, ValueError, "empty"),
        ({"targets": [["A", "B"]]}, TypeError, "single item"),
        ({"targets": ["Z"]}, ValueError, "'Z' is not an item"),
        ({"targets": ["A"], "basis": "all"}, ValueError, "place of a basis"),
        ({"targets": ["A"], "exclude": ["A"]}, ValueError, "both"),
    ],
)
def test_bad_options_name_the_cause(options, error, message):
    with pytest.raises(error, match=message):
        association_rules(PAPER, 0.2, **options)


def test_a_string_is_one_target():
    frame = association_rules([["tea", "jam"], ["egg"]], 0.5, targets="jam")
    assert list(frame["consequents"]) == [{"jam"}]


def test_an_infrequent_target_has_no_rules():
    frame = association_rules(PAPER, 0.6, targets=["C"])
    assert (len(frame), list(frame.columns)) == (0, COLUMNS)


def test_excluded_items_are_not_in_the_data():
    rows = [row - {"C"} for row in PAPER]
    frame = association_rules(PAPER, min_count=1, min_confidence=0.5, exclude=iter("C"))
    assert_rules(frame, rows, naive.rules(rows, 1, 0.5, "mnr"))


@pytest.mark.parametrize("basis", ["mnr", "all"])
def test_too_many_rules_name_the_options_that_help(basis):
    rows = random_rows(0, 300, 14, 0.65)
    with pytest.raises(
        ResultTooLarge, match=r"The rules .*min_confidence.*min_improvement.*basis="
    ):
        association_rules(rows, min_count=1, min_confidence=0, basis=basis, max_memory=2**24)


def test_one_long_basket_has_too_many_itemsets_for_all_rules():
    rows = [frozenset(range(40)), frozenset()]
    assert len(association_rules(rows, min_count=1)) == 40
    with pytest.raises(ResultTooLarge, match="basis='mnr'"):
        association_rules(rows, min_count=1, basis="all", max_memory=2**24)
    lattice = without_rows(rows, 1)
    lattice._iceberg.resources = type(lattice._iceberg.resources)(max_memory=2**24)
    with pytest.raises(ResultTooLarge, match="basis='mnr'"):
        lattice.rules(basis="all")
