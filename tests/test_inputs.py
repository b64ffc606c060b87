"""From data as users have it to results, and to files and back."""

import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import fcamine as fm
from fcamine.patterns import closed_motifs

MINERS = [
    fm.closed_itemsets,
    fm.frequent_itemsets,
    fm.maximal_itemsets,
    fm.frequent_generators,
    fm.minimal_rare_itemsets,
]
BASKETS = [["tea", "007", 7], ["tea", "007", "=1+1"], ["tea", 'a,"é"'], ["tea", 7]]


def counts(frame):
    return dict(zip(frame["itemsets"], frame["count"], strict=True))


def test_a_support_at_the_threshold_passes():
    found = fm.closed_itemsets([["a", "b"]] * 7 + [["c"]] * 18, min_support=0.28)
    assert counts(found) == {frozenset("c"): 18, frozenset("ab"): 7}


def test_a_confidence_at_the_threshold_passes():
    baskets = [["a", "b"]] * 3 + [["a"], ["c"]]
    rules = fm.association_rules(baskets, min_count=1, min_confidence=0.75)
    assert rules.loc[rules["antecedents"] == {"a"}, "consequents"].tolist() == [{"b"}]


@pytest.mark.parametrize("mine", [*MINERS, fm.iceberg_lattice, fm.association_rules])
def test_a_support_that_is_no_fraction_is_refused(mine):
    with pytest.raises(ValueError, match="use min_count"):
        mine(BASKETS, min_support=10)
    with pytest.raises(ValueError, match=r"fraction in \(0, 1\]"):
        mine(BASKETS, min_support=0)


@pytest.mark.parametrize("mine", [*MINERS[:-1], fm.association_rules])
@pytest.mark.parametrize(
    "data",
    [[["a"], ["b"]], [], pd.DataFrame({"a": []}, dtype=bool), pd.DataFrame(index=range(3))],
    ids=["nothing frequent", "no baskets", "no rows", "no columns"],
)
def test_an_empty_result_has_the_usual_columns_and_types(mine, data):
    assert_frame_equal(mine(data, 0.9), mine(BASKETS, 0.25).iloc[:0])


def test_labels_come_back_unchanged_and_repeats_and_padding_do_not_count():
    found = fm.closed_itemsets([["a", "a", 1, None], [1.5, np.nan], []], min_count=1)
    assert counts(found) == {frozenset(["a", 1]): 1, frozenset([1.5]): 1}
    assert {type(item) for items in found["itemsets"] for item in items} == {str, int, float}
    assert found["support"].tolist() == [1 / 3] * 2


def test_a_million_baskets_over_a_million_items():
    n = 1_000_000
    pairs = np.arange(n) // 2 * 2
    codes = np.column_stack([pairs, pairs + 1]).ravel()
    data = sparse.csr_array((np.ones(2 * n, bool), codes, np.arange(n + 1) * 2), (n, n))
    fm.closed_itemsets(data[:2000, :2000], min_count=2)  # compiling is not to be traced
    transactions = fm.Transactions.from_onehot(data)
    tracemalloc.start()
    try:
        found = fm.closed_itemsets(transactions, min_count=2, n_jobs=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(found) == n // 2
    assert (found["itemsets"].itemset.len() == 2).all()
    assert peak < 300 * data.nnz


def test_one_basket_of_40_items():
    assert counts(fm.closed_itemsets([range(40)], 1.0)) == {frozenset(range(40)): 1}
    with pytest.raises(fm.ResultTooLarge, match="closed_itemsets"):
        fm.frequent_itemsets([range(40)], 1.0)


def test_an_item_in_every_row_and_an_exact_rule_give_no_warning():
    baskets = [["all", "a", "b"], ["all", "b"], ["all"]]
    assert counts(fm.closed_itemsets(baskets, min_count=1))[frozenset(["all"])] == 3
    with warnings.catch_warnings(action="error"):
        rules = fm.association_rules(baskets, min_count=1, min_confidence=1, metrics="all")
    assert rules["consequents"].tolist() == [{"all"}, {"all", "b"}]
    assert rules["lift"].tolist() == [1, 1.5]
    assert rules["conviction"].tolist() == [np.inf] * 2


def test_from_order_lines_to_rules_in_three_lines(data_dir):
    path = data_dir / "tables/online_retail.csv.gz"
    orders = fm.read(path, transaction="InvoiceNo", item="Description")
    rules = fm.association_rules(orders, min_support=0.02, min_confidence=0.8)

    pink, green = (f"{colour} REGENCY TEACUP AND SAUCER" for colour in ("PINK", "GREEN"))
    lines = pd.read_csv(path, usecols=["InvoiceNo", "Description"], dtype=str)
    a, b = (set(lines["InvoiceNo"][lines["Description"] == name]) for name in (pink, green))
    rule = rules[(rules["antecedents"] == {pink}) & (rules["consequents"] == {green})]
    assert rule[["count", "confidence"]].to_numpy().tolist() == [[len(a & b), len(a & b) / len(a)]]


RESULTS = {
    "concepts": lambda: fm.concept_lattice(BASKETS).concepts,
    "generators": lambda: fm.concept_lattice(BASKETS).generators,
    "edges": lambda: fm.concept_lattice(BASKETS).edges,
    "rules": lambda: fm.association_rules(
        BASKETS, 0.25, min_confidence=0, metrics="all", allow_empty_antecedent=True
    ),
    "implications": lambda: fm.concept_lattice(BASKETS).implications(),
    "stability": lambda: fm.concept_lattice(BASKETS).stability(),
    "motifs": lambda: closed_motifs(
        ["NANANA", "0070107", "=A=A"], min_count=1, count_by="sequences"
    ),
}


@pytest.mark.parametrize("name", ["result.csv", "result.parquet"])
@pytest.mark.parametrize("kind", RESULTS)
def test_real_results_come_back_equal(kind, name, tmp_path):
    result = RESULTS[kind]()
    assert len(result) > 1
    for frame in result, result.iloc[1:], result.iloc[:0]:
        fm.write(frame, tmp_path / name)
        assert_frame_equal(fm.read_result(tmp_path / name), frame)


def test_pandas_reads_a_frames_own_parquet_file_after_only_importing_the_package(tmp_path):
    fm.closed_itemsets([["b", "a"]], 1.0).to_parquet(tmp_path / "r.parquet")
    code = "import fcamine, pandas; print(*pandas.read_parquet('r.parquet').itemsets[0])"
    code = code.replace("r.parquet", (tmp_path / "r.parquet").as_posix())
    assert sorted(subprocess.check_output([sys.executable, "-c", code]).split()) == [b"a", b"b"]
