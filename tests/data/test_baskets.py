import os
import subprocess
import sys
import tracemalloc
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcamine.data import Transactions, as_transactions
from tests.data.support import baskets_of


@dataclass(frozen=True)
class Tag:
    parts: frozenset


ATOMS = st.integers(-3, 3) | st.text("ab\0", max_size=3) | st.sampled_from([1.5, b"a", date.min])
LABELS = ATOMS | st.tuples(ATOMS, ATOMS) | st.frozensets(ATOMS) | st.frozensets(ATOMS).map(Tag)


@given(st.lists(st.lists(LABELS, max_size=5), max_size=6))
def test_any_labels_in_one_canonical_order(baskets):
    data = as_transactions(baskets)
    assert baskets_of(data) == [set(basket) for basket in baskets]
    assert data.item_counts.tolist() == [sum(x in b for b in baskets) for x in data.labels]
    backwards = as_transactions([basket[::-1] for basket in baskets[::-1]])
    assert backwards.labels.tolist() == data.labels.tolist()


def test_hash_seed_changes_nothing_and_no_heavy_library_loads():
    script = (
        "import sys; from fcamine.data import as_transactions\n"
        "t = as_transactions([{'x', 'y', 3, frozenset('pq'), frozenset('pr')}, set('zyw')])\n"
        "print(t.codes, [sorted(x) if isinstance(x, frozenset) else x for x in t.labels])\n"
        "assert not {'polars', 'numba'} & set(sys.modules)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "convert",
    [
        *(tuple, pd.Series, pl.Series, pa.array, iter),
        lambda baskets: pd.DataFrame([dict(enumerate(basket)) for basket in baskets]),
        lambda baskets: map(iter, baskets),
        lambda baskets: dict(enumerate(baskets)),
        lambda baskets: np.array(baskets, dtype=object),
    ],
)
def test_containers(convert):
    data = Transactions.from_baskets(convert([["a", "a", "b"], [], ["b"]]))
    assert baskets_of(data) == [{"a", "b"}, set(), {"b"}]
    assert data.n == len(data) == 3


def test_padding_is_no_item():
    data = as_transactions([["a", None, float("nan")], [pd.NA, pd.NaT, np.nan], ["a", 1]])
    assert baskets_of(data) == [{"a"}, set(), {"a", 1}]
    assert data.labels.tolist() == [1, "a"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["milk", "eggs"], "a string is no basket"),
        ([["a"], None], "Basket 1 is None"),
        ([{"milk": 0}], "a mapping is no basket"),
        ([[["a"]]], "hashable"),
        ("orders.csv", "fcamine.read"),
        (None, "not NoneType"),
        (np.arange(3), "Basket 0 is 0"),
    ],
)
def test_not_baskets(data, message):
    with pytest.raises(TypeError, match=message):
        as_transactions(data)


@pytest.mark.parametrize("rows", [[[1, 0, 1], [0, 0, 1]], [[True, False], [True, True]]])
def test_onehot_lists_are_not_mined_as_baskets(rows):
    with pytest.raises(ValueError, match="one-hot rows"):
        as_transactions(rows)


def test_memory_follows_the_non_zeros():
    size = 70_000  # Row and code together need more than 32 bits.
    baskets = [(i, size - 1 - i) for i in range(size)]
    tracemalloc.start()
    data = as_transactions(baskets)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * size
    assert baskets_of(data) == list(map(set, baskets))
