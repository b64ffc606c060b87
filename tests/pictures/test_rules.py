import numpy as np
import pandas as pd
import pytest

import fcamine as fm
from tests.pictures.geometry import assert_readable, texts


def test_each_rule_is_a_point(paper):
    rules = paper.rules(min_confidence=0.3)
    points = fm.plot_rules(rules).collections[0]
    drawn = np.column_stack([points.get_offsets(), points.get_array()]).tolist()
    assert sorted(drawn) == sorted(rules[["support", "confidence", "lift"]].to_numpy().tolist())


def test_a_million_rules_keep_their_best():
    values = np.random.default_rng(0).random((1_000_000, 3))
    rules = pd.DataFrame(values, columns=["support", "confidence", "lift"])
    ax = fm.plot_rules(rules)
    assert len(ax.collections[0].get_array()) <= 40_000
    assert ax.collections[0].get_array()[-1] == rules["lift"].max()
    assert ax.get_title().startswith("1,000,000 rules, showing the highest lift")


def test_the_graph_shows_the_best_rules(paper):
    rules = paper.rules(min_confidence=0.3)
    ax = fm.plot_rule_graph(rules.iloc[::-1], 5, by="confidence")
    assert [text for text in texts(ax) if text.startswith("conf")] == ["confidence 100%"] * 5
    assert texts(ax)[-1] == f"The best 5 of {len(rules)} rules by confidence"
    assert_readable(ax)
    assert_readable(fm.plot_rule_graph(rules, 100))


@pytest.mark.parametrize("plot", [fm.plot_rules, fm.plot_rule_graph])
def test_no_rules_and_wrong_frames(paper, plot):
    ax = plot(paper.rules().iloc[:0])
    ax.figure.draw_without_rendering()
    assert "0 rules" in [ax.get_title(), *texts(ax)]
    with pytest.raises(ValueError, match="no column"):
        plot(paper.concepts)
