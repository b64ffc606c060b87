import warnings
from fractions import Fraction
from math import comb

import numpy as np
import pandas as pd
import pytest

from fcamine.engine.rules.fisher import p_values
from fcamine.rules import association_rules
from fcamine.rules.metrics import EXTRA_METRICS
from tests.rules.checks import COLUMNS
from tests.strategies import PAPER


def by_rule(frame):
    sides = (frame[side].map(sorted).map(str) for side in ("antecedents", "consequents"))
    return frame.set_axis([f"{x}{y}" for x, y in zip(*sides, strict=True)]).sort_index()


@pytest.mark.parametrize("seed", range(3))
def test_all_equals_mlxtend(seed):
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    cells = np.random.default_rng(seed).random((101, 8)) < [1, 0.9, 0.7, 0.6, 0.5, 0.5, 0.4, 0.2]
    data = pd.DataFrame(cells, columns=list("abcdefgh")).assign(i=cells[:, 3] | cells[:, 4])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        frequent = patterns.fpgrowth(data, 0.05, use_colnames=True)
        expected = by_rule(patterns.association_rules(frequent, min_threshold=0.31234))
    found = by_rule(
        association_rules(data, 0.05, min_confidence=0.31234, basis="all", metrics="all")
    )
    assert list(found.index) == list(expected.index)
    for name in set(found) - {"antecedents", "consequents", "count", "p_value"}:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-12, err_msg=name)


def test_metrics_follow_the_standard_columns():
    assert list(association_rules(PAPER, 0.2, metrics="all")) == [*COLUMNS, *EXTRA_METRICS]
    chosen = association_rules(PAPER, 0.2, metrics=["p_value", "lift", "jaccard", "p_value"])
    assert list(chosen) == [*COLUMNS, "p_value", "jaccard"]


def test_exact_rules_and_items_of_every_row():
    frame = association_rules([["a", "b"], ["a"]], 0.5, basis="all", metrics="all")
    measures = ["confidence", "lift", "conviction", "certainty", "zhangs_metric", "p_value"]
    assert frame[measures].to_numpy().tolist() == [[1, 1, np.inf, 0, 0, 1]]


@pytest.mark.parametrize("n", [1, 2, 9, 40])
def test_p_values_of_all_small_tables(n):
    margins = [(a, b) for a in range(n + 1) for b in range(n + 1)]
    tables = [(k, a, b) for a, b in margins for k in range(max(0, a + b - n), min(a, b) + 1)]
    expected = [
        float(Fraction(sum(comb(a, j) * comb(n - a, b - j) for j in range(k, b + 1)), comb(n, b)))
        for k, a, b in tables
    ]
    np.testing.assert_allclose(p_values(*np.array(tables, float).T.copy(), n), expected, rtol=1e-11)


@pytest.mark.parametrize("n", [5000, 10**6])
def test_p_values_equal_scipy(n):
    stats = pytest.importorskip("scipy.stats")
    rng = np.random.default_rng(n)
    a, b = rng.integers(1, n, (2, 100))
    k = np.clip(
        a * b // n + rng.integers(-200, 200, 100), np.maximum(0, a + b - n), np.minimum(a, b)
    )
    found = p_values(1.0 * k, 1.0 * a, 1.0 * b, n)
    np.testing.assert_allclose(found, stats.hypergeom.sf(k - 1, n, a, b), rtol=1e-7, atol=1e-300)
