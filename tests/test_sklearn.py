import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import clone, config_context
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import fcamine as fm
from fcamine.sklearn import ClosedItemsetFeatures

BASKETS = [{"tea", "jam"}, {"tea"}, {"egg"}, {"tea", "jam", "egg"}]
FRAME = fm.Transactions.from_baskets(BASKETS).to_onehot()


def by_definition(features, baskets):
    return [[int(s <= set(basket)) for s in features.itemsets_["itemsets"]] for basket in baskets]


@given(
    st.lists(st.sets(st.sampled_from("abcde"), min_size=1), min_size=1, max_size=10),
    st.lists(st.sets(st.sampled_from("cdefg")), max_size=10),
)
def test_new_rows(train, new):
    features = ClosedItemsetFeatures(min_count=1).fit(train)
    assert features.itemsets_.equals(fm.closed_itemsets(train, min_count=1))
    assert features.transform(new).toarray().tolist() == by_definition(features, new)


@pytest.mark.parametrize("n_rows", [64, 4096, 4097])
def test_across_words_and_bands(n_rows):
    cells = np.random.default_rng(0).random((n_rows, 4)) < 0.6
    features = ClosedItemsetFeatures(0.1)
    result = features.fit_transform(sparse.csr_array(cells))
    assert (result.format, result.indices.dtype) == ("csr", np.int32)
    assert result.toarray().tolist() == by_definition(features, map(np.flatnonzero, cells))


def test_every_form_of_the_same_rows_gives_the_same_features():
    features = ClosedItemsetFeatures(0.25, sparse_output=False).fit(FRAME)
    expected = by_definition(features, BASKETS)
    weighted = fm.Transactions.from_baskets(BASKETS, weights=[0, 2, 1, 1])
    shuffled = FRAME.iloc[:, ::-1].assign(ham=True)
    for rows in shuffled, FRAME.to_numpy(), pd.Series(BASKETS), iter(BASKETS), weighted:
        assert features.transform(rows).tolist() == expected
    assert clone(features).fit_transform(iter(BASKETS)).tolist() == expected
    without_jam = by_definition(features, [basket - {"jam"} for basket in BASKETS])
    assert features.transform(FRAME.drop(columns="jam")).tolist() == without_jam


@pytest.mark.parametrize(
    ("train", "new", "message"),
    [
        (FRAME, np.ones((1, 2)), "expecting 3"),
        (FRAME.to_numpy(), FRAME, "none can match"),
        (BASKETS, FRAME.to_numpy(), "none can match"),
        ([set(), set()], BASKETS, "no features"),
    ],
)
def test_refusals(train, new, message):
    with pytest.raises(ValueError, match=message):
        ClosedItemsetFeatures(0.25).fit(train).transform(new)


def test_frames_out():
    rows = FRAME.set_axis(list("wxyz"))
    result = clone(ClosedItemsetFeatures(0.5).set_output(transform="pandas")).fit_transform(rows)
    assert list(result.index) == list("wxyz")
    assert result["{jam, tea}"].tolist() == [1, 0, 0, 1]
    with config_context(transform_output="pandas"):
        assert ClosedItemsetFeatures(0.5).fit_transform(rows).equals(result)
        assert (
            ClosedItemsetFeatures(0.5).fit_transform(pd.Series(BASKETS, rows.index)).equals(result)
        )


def test_names_are_distinct():
    names = ClosedItemsetFeatures(0.5).fit([{1}, {"1"}]).get_feature_names_out()
    assert names.tolist() == ["{1}", "{1} 2"]


def test_pickle_and_clone():
    features = ClosedItemsetFeatures(0.25, exclude=["egg"]).fit(BASKETS)
    stored = pickle.dumps(features)
    assert b"pandas" not in stored
    assert b"fcamine.frames" not in stored
    assert (pickle.loads(stored).transform(BASKETS) != features.transform(BASKETS)).nnz == 0
    with pytest.raises(NotFittedError):
        clone(features).transform(BASKETS)


def test_names_pass_through_a_pipeline():
    table = pd.DataFrame({"size": ["S", "S", "L"], "hue": ["red", "red", "red"]})
    steps = make_pipeline(OneHotEncoder(), ClosedItemsetFeatures(0.5), DecisionTreeClassifier())
    assert steps.fit(table, [0, 0, 1]).predict(table).tolist() == [0, 0, 1]
    assert steps[:-1].get_feature_names_out().tolist() == ["{hue_red}", "{hue_red, size_S}"]


def test_grid_search_finds_the_pair_that_explains_exclusive_or():
    baskets, y = [[], ["a"], ["b"], ["a", "b"]] * 10, [0, 1, 1, 0] * 10
    steps = make_pipeline(ClosedItemsetFeatures(), LogisticRegression(C=100))
    search = GridSearchCV(steps, {"closeditemsetfeatures__min_support": [0.4, 0.1]}, cv=2)
    assert search.fit(baskets, y).best_params_ == {"closeditemsetfeatures__min_support": 0.1}
    assert search.best_score_ == 1
