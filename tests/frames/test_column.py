"""The itemset column against an object column of frozensets."""

import operator
import os
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_series_equal

from fcamine.frames import ItemsetArray, grouping, rows

ITEMS = st.sampled_from(["a", "b", "1", 1, -1, -2, 2.5, ("a", 1), ()])
SETS = st.frozensets(ITEMS, max_size=3)
CELLS = SETS | st.just(np.nan)
COLUMNS = st.lists(CELLS, max_size=12)
COMPARISONS = [operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt]


@pytest.fixture(autouse=True)
def _tiny_blocks(monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_ITEMS", 5)


def both(cells):
    return pd.Series(ItemsetArray.from_sets(cells)), pd.Series(cells, dtype=object)


def listed(values):
    return [None if value is None or value != value else value for value in values]


@given(st.lists(st.tuples(CELLS, CELLS), max_size=12), SETS)
def test_comparisons(pairs, items):
    a, plain_a = both([pair[0] for pair in pairs])
    b, plain_b = both([pair[1] for pair in pairs])
    for compare in COMPARISONS:
        expected = compare(plain_a, plain_b)
        for left, right in (a, b), (a, plain_b), (plain_a, b):
            assert_series_equal(compare(left, right), expected)
        assert_series_equal(compare(a, set(items)), compare(plain_a, items))
        assert_series_equal(compare(items, a), compare(items, plain_a))
    assert not (a == "a").any()
    assert not (a == ("a", 1)).any()


@given(st.lists(st.tuples(CELLS, CELLS), max_size=12), SETS)
def test_set_operations(pairs, items):
    a, b = both([pair[0] for pair in pairs])[0], both([pair[1] for pair in pairs])[0]
    for combine in operator.sub, operator.or_, operator.and_, operator.xor:
        for result, operands in [
            (combine(a, b), pairs),
            (combine(a.array, items), [(x, items) for x, _ in pairs]),
            (combine(items, a.array), [(items, x) for x, _ in pairs]),
        ]:
            expected = [combine(x, y) if x == x and y == y else None for x, y in operands]
            assert listed(result) == expected
    assert listed(a - items) == listed(a.array - items)


@given(COLUMNS, COLUMNS)
def test_grouping(cells, others):
    column, plain = both(cells)
    assert_series_equal(column.isin(others), plain.isin(others))
    assert_series_equal(column.isin(both(others)[0]), plain.isin(others))
    assert listed(column.unique()) == listed(plain.unique())
    assert column.value_counts().to_dict() == plain.value_counts().to_dict()
    assert column.groupby(column).size().to_dict() == Counter(plain.dropna())
    for keep in "first", "last", False:
        assert_series_equal(column.duplicated(keep), plain.duplicated(keep))
    for sentinel in True, False:
        codes = column.factorize(use_na_sentinel=sentinel)[0]
        assert codes.tolist() == plain.factorize(use_na_sentinel=sentinel)[0].tolist()


@given(COLUMNS, COLUMNS, st.sampled_from(["inner", "left", "outer"]))
def test_merge(left, right, how):
    def matches(a, b):
        frames = (pd.DataFrame({"key": key, "row": range(len(key))}) for key in (a, b))
        merged = pd.merge(*frames, on="key", how=how)
        return Counter(tuple(listed(row)) for row in merged.itertuples(index=False))

    expected = Counter()
    for i, x in enumerate(listed(left)):
        partners = [j for j, y in enumerate(listed(right)) if x == y]
        expected.update((x, i, j) for j in partners or ([] if how == "inner" else [None]))
    if how == "outer":
        expected.update((y, None, j) for j, y in enumerate(listed(right)) if y not in listed(left))
    assert matches(both(left)[0], both(right)[0]) == expected
    assert matches(both(left)[0], both(right)[1]) == expected


def test_merge_groupby_and_sort_build_no_frozensets(monkeypatch):
    frame = pd.DataFrame({"key": both([{1, 2}, {3}, {1}])[0], "value": [1, 2, 3]})
    other = pd.DataFrame({"key": both([{3}, {2, 1}, {4}])[0]})
    monkeypatch.setattr(rows.Rows, "map", None)
    assert frame.merge(other)["value"].tolist() == [1, 2]
    assert frame.groupby("key")["value"].sum().tolist() == [3, 2, 1]
    assert frame.sort_values("key")["value"].tolist() == [3, 2, 1]
    assert len(frame.drop_duplicates()) == 3


def test_hash_collisions_are_caught(monkeypatch):
    hashes = grouping._hashes
    monkeypatch.setattr(grouping, "_hashes", lambda r, seed: hashes(r, seed) * np.uint64(seed > 0))
    assert both([{1}, {2}, {1}])[0].factorize()[0].tolist() == [0, 1, 0]


@given(COLUMNS, COLUMNS, st.data())
def test_selection_and_assignment(cells, others, data):
    column, plain = both(cells)
    assert listed(pd.concat([column, both(others)[0]])) == listed(cells + others)
    first = data.draw(st.slices(len(cells)))
    second = data.draw(st.slices(len(cells[first])))
    view, expected = column.array[first][second], listed(cells[first][second])
    assert listed(view) == listed(pickle.loads(pickle.dumps(view))) == expected
    assert view.isna().tolist() == [cell is None for cell in expected]
    assert listed(view.take([-1, *range(len(view))], allow_fill=True)) == [None, *expected]
    if cells:
        row, cell = data.draw(st.integers(0, len(cells) - 1)), data.draw(CELLS)
        frame = pd.DataFrame({"itemsets": column, "count": 1})
        frame.at[row, "itemsets"] = cell
        assert listed(frame["itemsets"]) == listed([*cells[:row], cell, *cells[row + 1 :]])
        assert listed(column) == listed(plain)


@given(st.lists(SETS, min_size=1, max_size=12))
def test_conversions(cells):
    column, plain = both(cells)
    assert_series_equal(column.astype(object), plain)
    assert_series_equal(column.apply(len), plain.apply(len))
    assert_series_equal(column.str.len(), plain.str.len())
    assert_series_equal(column.map(set), plain.map(set))
    assert_series_equal(column.astype(str), column.astype(object).astype(str))
    assert_series_equal(column.str.contains("a", regex=False), plain.str.contains("a", regex=False))
    assert (column.max(), column.any()) == (plain.max(), plain.any())
    assert column.head(0).apply(len).sum() == 0
    assert column.to_dict() == plain.to_dict()
    assert column.to_json() == column.astype(object).to_json()
    exploded = [s.explode() for s in (column, plain)]
    ours, theirs = (Counter(zip(s.index, listed(s), strict=True)) for s in exploded)
    assert ours == theirs


@given(st.lists(SETS, min_size=1, max_size=8, unique=True), st.lists(SETS, max_size=8, unique=True))
def test_as_index(cells, others):
    a, b = (pd.Series(1.0 + np.arange(len(c)), pd.Index(both(c)[0])) for c in (cells, others))
    assert a[cells[-1]] == len(cells)
    assert both(others)[0].map(a).fillna(0).tolist() == [a.to_dict().get(c, 0) for c in others]
    assert a.add(b, fill_value=0).to_dict() == Counter(a.to_dict()) + Counter(b.to_dict())
    assert pickle.loads(pickle.dumps(a)).equals(a)


@given(st.lists(st.frozensets(st.integers(0, 5)), max_size=15))
def test_sorts_by_size_then_items(cells):
    assert both(cells)[0].sort_values().tolist() == sorted(cells, key=lambda c: (len(c), sorted(c)))


@given(COLUMNS, SETS)
def test_accessor(cells, items):
    for column in both(cells):
        cells = listed(cells)
        assert listed(column.itemset.len()) == [c if c is None else len(c) for c in cells]
        contains, within = column.itemset.contains(*items), column.itemset.issubset(list(items))
        assert contains.tolist() == [c is not None and c >= items for c in cells]
        assert within.tolist() == [c is not None and c <= items for c in cells]


def test_join():
    column = both([{"b", "a"}, {10, 9}, set(), None])[0]
    assert listed(column.itemset.join("|")) == ["a|b", "9|10", "", None]


def test_misuse_names_the_fix():
    column = both([{"ab"}])[0]
    with pytest.raises(TypeError, match=r"contains\(\*items\)"):
        column.itemset.contains(["ab"])
    with pytest.raises(TypeError, match=r"issubset\(\['ab'\]\)"):
        column.itemset.issubset("ab")
    with pytest.raises(TypeError, match="set of items"):
        ItemsetArray.from_sets(["ab"])
    assert not hasattr(pd.Series([1]), "itemset")


@pytest.mark.parametrize("n_labels", [255, 256, 257, 65536, 65537])
def test_codes_widen(n_labels, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_ITEMS", 1 << 17)
    cells = [frozenset({i, n_labels - 1 - i}) for i in range(n_labels)]
    column = pd.concat([both(cells[:100])[0], both(cells[100:])[0]], ignore_index=True)
    assert column.tolist() == cells
    assert column.nunique() == (n_labels + 1) // 2
    assert (column.array | {"x"}).tolist() == [cell | {"x"} for cell in cells]


def test_constructor_shares_its_arrays():
    parts = np.array([0, 2]), np.array([1, 0], dtype=np.uint16), np.array(["a", 1], dtype=object)
    assert all(map(np.shares_memory, ItemsetArray(*parts).to_csr(), parts))


def test_display_is_sorted_escaped_and_lazy():
    labels = np.array(["<b>", "milk", 2, []], dtype=object)  # A list breaks any frozenset.
    codes = np.r_[1, 0, 2, np.zeros(9), np.full(80, 3), np.zeros(10)].astype(np.uint8)
    frame = pd.DataFrame({"itemsets": ItemsetArray(np.r_[0, 3:103], codes, labels)})
    assert "{2, <b>, milk}" in repr(frame)
    assert "{2, <b>, milk}" in repr(frame["itemsets"])
    assert "{2, &lt;b&gt;, milk}" in frame._repr_html_()
    assert "{2, <b>, milk}" in repr(frame.head().assign(n=1).set_index("itemsets"))


def test_output_ignores_the_hash_seed():
    code = (
        "import sys, pandas as pd, fcamine.frames as f;"
        "s = pd.Series([{*'abcdef', 1, ('x',)}], dtype='itemset', name='itemsets');"
        "print(s, s.explode(), pd.util.hash_pandas_object(s)); f.write(s.to_frame(), sys.stdout)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


def test_mlxtend_takes_the_frame():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    column, plain = both([frozenset("a"), frozenset("b"), frozenset("ab")])
    frames = (
        pd.DataFrame({"support": [0.75, 0.5, 0.5], "itemsets": c, "count": [3, 2, 2]})
        for c in (column, plain)
    )
    ours, theirs = (patterns.association_rules(f, min_threshold=0.9) for f in frames)
    assert len(ours) == 1
    assert_frame_equal(ours, theirs)
