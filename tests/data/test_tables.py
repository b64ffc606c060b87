import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcamine.data import Transactions, long
from tests.data.support import baskets_of

LINES = {"order": [9, 7, 9, 9, 8], "product": [20, 10, 10, 20, None], "times": [2, 5, 2, 2, 1]}


@pytest.mark.parametrize("kernel_rows", [0, long.KERNEL_ROWS])
@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from([*"abcde", None]))))
def test_long_equals_grouping(monkeypatch, kernel_rows, pairs):
    monkeypatch.setattr(long, "KERNEL_ROWS", kernel_rows)
    grouped = {}
    for order, product in pairs:
        grouped.setdefault(order, set()).update({product} - {None})
    data = Transactions.from_long(pd.DataFrame(pairs, columns=["o", "p"]), "o", "p")
    assert list(zip(data.index, baskets_of(data), strict=True)) == list(grouped.items())


@pytest.mark.parametrize(
    "make", [lambda d: pd.DataFrame(d).convert_dtypes(), pl.DataFrame, pa.table]
)
def test_long_with_repeats_missing_items_and_weights(make):
    data = Transactions.from_long(make(LINES), transaction="order", item="product", weights="times")
    assert baskets_of(data) == [{10, 20}, {10}, set()]
    assert repr(data.labels.tolist()) == "[10, 20]"
    assert (data.n, data.counts.tolist()) == (8, [7, 2])


def test_long_with_two_key_columns():
    frame = pd.DataFrame({"who": list("abab"), "day": [1, 1, 2, 1], "p": list("wxyz")})
    data = Transactions.from_long(frame, ["who", "day"], "p")
    assert data.index.tolist() == [("a", 1), ("b", 1), ("a", 2)]
    assert baskets_of(data) == [{"w"}, {"x", "z"}, {"y"}]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transaction": "product", "item": "order"}, "no transaction id in 1 of 5 rows"),
        ({"transaction": "Order", "item": "product"}, "no column 'Order'.*'order', 'product'"),
        ({"transaction": "order", "item": "order"}, "different columns"),
        ({"transaction": "order", "item": "times", "weights": "product"}, "within transaction 9"),
    ],
)
def test_long_faults(make, options, message):
    with pytest.raises(ValueError, match=message):
        Transactions.from_long(make(LINES), **options)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_table(make):
    columns = {"city": ["Oslo", "", None], "legs": [4, None, 0], "fins": [True, None, False]}
    data = Transactions.from_table(make(columns))
    assert baskets_of(data) == [{"city=Oslo", "legs=4", "fins"}, set(), {"legs=0"}]


def test_polars_categories():
    frame = pl.DataFrame({"c": ["a", "b", None]}, schema={"c": pl.Categorical})
    assert baskets_of(Transactions.from_table(frame)) == [{"c=a"}, {"c=b"}, set()]


def test_short_floats_keep_their_spelling():
    frame = pd.DataFrame({"x": np.float32([0.1])})
    assert Transactions.from_table(frame).labels.tolist() == ["x=0.1"]


@pytest.mark.parametrize(
    ("values", "bins", "counts"),
    [
        ([1, 2, 3, 4, 5, 6, None], 3, {"x=[1, 2]": 2, "x=(2, 4]": 2, "x=(4, 6]": 2}),
        ([0] * 20 + [1, 2, 3], 3, {"x=[0, 0]": 20, "x=(0, 3]": 3}),
        ([9] * 20 + [1, 2, 3], 3, {"x=[1, 3]": 3, "x=(3, 9]": 20}),
        ([1, 2, 2], 3, {"x=1": 1, "x=2": 2}),
        ([1, 2], 1, {"x=[1, 2]": 2}),
        ([0, 0.5, 7], {"x": [0, 0.5, np.inf]}, {"x=[0, 0.5]": 2, "x=(0.5, inf]": 1}),
        (["a", "b", "c"], 2, {"x=a": 1, "x=b": 1, "x=c": 1}),
        ([True, False], 1, {"x": 1}),
        ([np.nan], {"x": 2}, {}),
    ],
)
def test_bins(values, bins, counts):
    data = Transactions.from_table(pd.DataFrame({"x": values}), bins)
    assert data.item_counts.to_dict() == counts


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        ({"x": [0, 2]}, "holds 3, outside"),
        ({"x": [4, 0]}, "increasing"),
        (0, "1 or more"),
        ({"name": 2}, "does not hold numbers"),
        ({"y": 2}, "no column 'y'"),
    ],
)
def test_bad_bins(bins, message):
    with pytest.raises(ValueError, match=message):
        Transactions.from_table(pd.DataFrame({"x": [1, 3], "name": ["a", "b"]}), bins)


def test_items_of_two_columns_never_merge():
    with pytest.raises(ValueError, match="'a=b'"):
        Transactions.from_table(pd.DataFrame({"a": ["b"], "a=b": [True]}))


@pytest.mark.parametrize("frame", [pd.DataFrame(index=range(2)), pd.DataFrame({"a": []})])
def test_empty_tables(frame):
    assert baskets_of(Transactions.from_table(frame, bins=2)) == [set()] * len(frame)
