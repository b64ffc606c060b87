"""pandas' own test suite for extension arrays."""

import operator

import numpy as np
import pandas as pd
import pytest
from pandas import _testing as tm
from pandas.tests.extension import base
from pandas.tests.extension.conftest import *  # noqa: F403

from fcamine.frames import ItemsetArray, ItemsetDtype

PANDAS_3 = int(pd.__version__.split(".")[0]) >= 3
A, B, C = {"a"}, {"a", 1}, {"a", 1, ("b", 2)}


@pytest.fixture
def dtype():
    return ItemsetDtype()


@pytest.fixture
def data():
    size = 10 if PANDAS_3 else 100
    return ItemsetArray.from_sets({"a", row, ("b", row % 3)} for row in range(size))


@pytest.fixture
def data_missing():
    return ItemsetArray.from_sets([None, B])


@pytest.fixture
def data_for_sorting():
    return ItemsetArray.from_sets([B, C, A])


@pytest.fixture
def data_missing_for_sorting():
    return ItemsetArray.from_sets([B, None, A])


@pytest.fixture
def data_for_grouping():
    return ItemsetArray.from_sets([B, B, None, None, A, A, B, C])


@pytest.fixture
def na_cmp():
    return lambda a, b: np.isnan(a) and np.isnan(b)


# pandas 2 keeps the next fixtures in its top-level conftest, which cannot be imported.


@pytest.fixture(params=tm.arithmetic_dunder_methods)
def all_arithmetic_operators(request):
    return request.param


@pytest.fixture(params=["eq", "ne", "gt", "ge", "lt", "le"])
def comparison_op(request):
    return getattr(operator, request.param)


@pytest.fixture(params=["all", "any"])
def all_boolean_reductions(request):
    return request.param


@pytest.fixture(params=["sum", "max", "min", "mean", "prod", "std", "var", "median"])
def all_numeric_reductions(request):
    return request.param


@pytest.fixture(params=["cumsum", "cumprod", "cummin", "cummax"])
def all_numeric_accumulations(request):
    return request.param


@pytest.fixture(params=[None, lambda x: x])
def sort_by_key(request):
    return request.param


# In these, pandas takes one frozenset for a sequence of values before the array is asked.
SET_AS_SCALAR = (
    "test_arith_frame_with_scalar",
    "test_fillna_copy_frame",
    "test_fillna_copy_series",
    "test_fillna_frame",
    "test_fillna_limit_frame",
    "test_fillna_limit_series",
    "test_fillna_series",
    "test_from_dtype",
    "test_loc_setitem_with_expansion_preserves_ea_index_dtype",
    "test_series_constructor_scalar_with_index",
    "test_setitem_iloc_scalar_mixed",
    "test_setitem_iloc_scalar_multiple_homogoneous",
    "test_setitem_loc_scalar_mixed",
    "test_setitem_loc_scalar_multiple_homogoneous",
    "test_setitem_mask_broadcast",
    "test_setitem_sequence_broadcasts[True]",
)
EXPECTED_FAILURES = {
    **dict.fromkeys(SET_AS_SCALAR, "pandas takes a frozenset for a sequence"),
    "test_groupby_apply_identity": "pandas.testing cannot compare nested arrays of sets",
    "test_json_roundtrip": "read_json gives lists, as it does for an object column of sets",
    "test_plot_on_y_axis": "an itemset is not a number",
}


@pytest.fixture(autouse=True)
def _expected_failures(request):
    reasons = EXPECTED_FAILURES
    if reason := reasons.get(request.node.name, reasons.get(request.node.originalname)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))


@pytest.fixture(autouse=True)
def _exact_index_comparison(monkeypatch):
    """pandas' approximate comparison of an extension index subscripts each cell; a set refuses."""
    compare = tm.asserters.assert_index_equal

    def exactly(left, right, **options):
        compare(left, right, **options | {"check_exact": True})

    monkeypatch.setattr(tm.asserters, "assert_index_equal", exactly)


@pytest.mark.filterwarnings("ignore:Operation with frozenset is deprecated")
class TestItemsetArray(base.ExtensionTests):
    def _supports_reduction(self, ser, op_name):
        return op_name in ("any", "all", "min", "max", "count")

    def check_reduce(self, ser, op_name, skipna):
        options = {} if op_name == "count" else {"skipna": skipna}
        assert getattr(ser, op_name)(**options) == getattr(ser.astype(object), op_name)(**options)

    def _get_expected_exception(self, op_name, obj, other):
        return None if op_name in ("__sub__", "__rsub__") else TypeError
