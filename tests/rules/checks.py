"""What every frame of rules must satisfy."""

import numpy as np

from tests import naive

COLUMNS = [
    "antecedents",
    "consequents",
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "count",
]


def as_rules(frame):
    rules = set(zip(frame["antecedents"], frame["consequents"], strict=True))
    assert len(rules) == len(frame)
    return rules


def assert_ranked(frame):
    confidence, count = np.diff(frame["confidence"]), np.diff(frame["count"])
    assert ((confidence < 0) | (confidence == 0) & (count <= 0)).all()


def assert_measures(frame, rows):
    assert list(frame.columns) == COLUMNS
    n = len(rows)
    for x, y, *measures in frame.itertuples(index=False):
        left, right, both = (naive.count(rows, itemset) for itemset in (x, y, x | y))
        assert measures == [left / n, right / n, both / n, both / left, lift(rows, (x, y)), both]
    assert_ranked(frame)


def assert_rules(frame, rows, expected):
    assert as_rules(frame) == expected
    assert_measures(frame, rows)


def lift(rows, rule):
    return float(naive.confidence(rows, rule) * len(rows) / naive.count(rows, rule[1]))


def pruned(rows, rules, min_lift=None, min_improvement=None, max_antecedent_length=None):
    if max_antecedent_length is not None:
        rules = {rule for rule in rules if len(rule[0]) <= max_antecedent_length}
    if min_lift is not None:
        rules = {rule for rule in rules if lift(rows, rule) >= min_lift}
    if min_improvement is not None:
        rules = {r for r in rules if float(naive.improvement(rows, r)) > min_improvement}
    return rules
