import itertools

import numpy as np
import pytest

import fcamine as fm
from fcamine.pictures import thresholds


def assert_exact(ax, data, **options):
    for support, total in ax.lines[0].get_xydata():
        assert total == len(fm.closed_itemsets(data, support, **options))


def test_the_curve_is_exact_down_to_a_count_of_one():
    data = np.random.default_rng(0).random((40, 8)) < 0.5
    ax = fm.plot_thresholds(data, seconds=1e6, exclude=[0])
    assert_exact(ax, data, exclude=[0])
    assert ax.lines[0].get_xdata()[-1] == 1 / 40


def test_an_endless_search_is_abandoned(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(thresholds, "monotonic", lambda: next(ticks))
    data = ~np.eye(60, dtype=bool)
    ax = fm.plot_thresholds(data, seconds=40)
    assert next(ticks) <= 40
    assert "not finished" in ax.get_title()
    assert_exact(ax, data)


def test_no_items_and_bad_options():
    assert fm.plot_thresholds([[], []], 1e6).get_title() == "0 closed itemsets at min_count=1"
    with pytest.raises(ValueError, match="above 0"):
        fm.plot_thresholds([{1}], 0)
    with pytest.raises(TypeError, match="takes no min_support"):
        fm.plot_thresholds([{1}], min_support=0.5)
