import numpy as np
import pandas as pd
import pytest

from fcamine.engine.rules import consequents, pairs, ranking
from fcamine.engine.rules.ranking import by_confidence
from fcamine.lattice import iceberg_lattice
from tests import naive
from tests.rules.checks import assert_ranked
from tests.strategies import random_rows


@pytest.mark.parametrize("n", [1, 7, 3196, 2**20, 2**26 - 1, 2**26, 2**45])
def test_ranking_is_a_stable_sort(n):
    rng = np.random.default_rng(n)
    bases = np.r_[rng.integers(1, n + 1, 5000), np.maximum(1, n - rng.integers(0, 9, 5000))]
    counts = np.r_[rng.integers(1, bases[:5000] + 1), np.maximum(1, bases[5000:] - 1)]
    confidences = rng.permutation(counts / bases)
    expected = np.argsort(-confidences, kind="stable")
    np.testing.assert_array_equal(by_confidence(confidences, n), expected)


@pytest.mark.parametrize("n_items", [12, 200, 256, 257, 600])
def test_cached_consequent_counts_are_exact(n_items, monkeypatch):
    monkeypatch.setattr(consequents, "FEWEST_PAIRS", 0)
    monkeypatch.setattr(pairs, "BATCH_SIZE", 100)
    rows = random_rows(n_items, 250, n_items, 6 / n_items) + [{item} for item in range(n_items)] * 2
    rules = iceberg_lattice(rows, min_count=1).rules(min_confidence=0.3, basis="reduced-mnr")
    assert len(rules) > 1000
    counts = {y: naive.count(rows, y) for y in set(rules["consequents"])}
    assert list(rules["consequent support"]) == [
        counts[y] / len(rows) for y in rules["consequents"]
    ]


@pytest.mark.parametrize("min_confidence", [0, 0.5, 0.97, 1])
def test_threads_on_a_crowded_cache_and_small_bands_keep_the_rules(min_confidence, monkeypatch):
    rows = random_rows(9, 300, 15, 0.6)
    expected = iceberg_lattice(rows, min_count=3, n_jobs=1).rules(min_confidence)
    assert len(expected) > 1000
    assert_ranked(expected)
    monkeypatch.setattr(consequents, "FEWEST_PAIRS", 0)
    monkeypatch.setattr(consequents, "_MOST_LINE_BITS", 2)
    monkeypatch.setattr(ranking, "SORTED_AT_ONCE", 100)
    rules = iceberg_lattice(rows, min_count=3, n_jobs=4).rules(min_confidence)
    pd.testing.assert_frame_equal(rules, expected)
