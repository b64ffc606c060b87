import pickle

import numpy as np
import pandas as pd
import pytest

from fcamine.data import Transactions, as_transactions
from tests.data.support import baskets_of

FRAME = pd.DataFrame({"a": [True, True], "b": [False, True]}, index=["x", "y"])


@pytest.mark.parametrize("encode", [Transactions.from_onehot, Transactions.from_table])
def test_weights_by_position_label_or_column(encode):
    for data in (
        encode(FRAME, weights=[2.0, 5.0]),
        encode(FRAME, weights=pd.Series({"y": 5, "x": 2})),
        encode(FRAME.assign(times=[2, 5]), weights="times"),
    ):
        assert (len(data), data.n, data.item_counts.to_dict()) == (2, 7, {"a": 7, "b": 5})


def test_large_weights_are_exact():
    data = Transactions.from_baskets([[0], [0], [1]], weights=[2**53 - 2, 1, 0])
    assert data.counts.tolist() == [2**53 - 1, 0]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1], "each of the 2 transactions"),
        ([1, -1], "not -1"),
        ([1, 0.5], "not 0.5"),
        ([1, None], "missing"),
        ([1, np.inf], r"2\*\*53"),
        ([2**52, 2**52], r"2\*\*53"),
        ([1, 2**70], r"2\*\*53"),
        (["1", "2"], "must be numbers"),
        (pd.Series([1, 2]), "by position"),
        ("times", "no column 'times'"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Transactions.from_onehot(FRAME, weights=weights)


@pytest.mark.parametrize(
    ("offsets", "codes"), [([0, 2], [0]), ([0, 2, 1], [0]), ([0, 1], [1]), ([0, 1], [-1]), ([], [])]
)
def test_constructor_checks_bounds(offsets, codes):
    with pytest.raises(ValueError, match="must"):
        Transactions(offsets, codes, ["a"])


def test_round_trips():
    data = as_transactions(FRAME)
    assert as_transactions(data) is data
    pd.testing.assert_frame_equal(data.to_onehot(), FRAME)
    assert baskets_of(pickle.loads(pickle.dumps(data))) == baskets_of(data)


def test_previews_are_short_and_escaped():
    data = as_transactions({f"<i>{row}": [f"<b>{i}" * 99 for i in range(99)] for row in range(99)})
    assert len(repr(data)) < 2500
    assert "&lt;b&gt;" in data._repr_html_()
    assert "<b>" not in data._repr_html_()
    assert "<i>" not in data._repr_html_()
    assert repr(as_transactions([])) == "Transactions: 0 rows, 0 items, density 0%"
