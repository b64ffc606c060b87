import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from fcamine.data import Transactions, as_transactions, onehot
from tests.data.support import baskets_of

FRAME = pd.DataFrame({"b": [1, 0, 1, 0], "a": [1, 1, 0, 0], "never": 0})
ROWS = [{"a", "b"}, {"a"}, {"b"}, set()]


@pytest.mark.parametrize(
    "dtype",
    [
        *("bool", "uint8", "float32", "object", "boolean", "Int64", "category"),
        *("bool[pyarrow]", "int8[pyarrow]", "Sparse[int]", "Sparse[bool]"),
        pd.SparseDtype(int, 1),
        pd.SparseDtype(float, np.nan),
        {"a": bool, "b": "Sparse[int]"},
    ],
    ids=str,
)
def test_every_dtype(dtype):
    data = as_transactions(FRAME.astype(dtype))
    assert baskets_of(data) == ROWS
    assert data.labels.tolist() == ["b", "a", "never"]
    assert data.counts.tolist() == [2, 2, 0]


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda f: pl.from_pandas(f).lazy(), pa.table, pa.RecordBatch.from_pandas],
)
def test_polars_and_arrow(convert):
    assert baskets_of(as_transactions(convert(FRAME))) == ROWS


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (1, 1), (16, 4), (17, 4), (9, 65)])
@pytest.mark.parametrize("density", [0.02, 0.5, 1])
@pytest.mark.parametrize(
    "convert",
    [np.asarray, np.asfortranarray, pd.DataFrame, sparse.csc_array, sparse.coo_matrix, np.int8],
)
def test_matrices_across_block_edges(monkeypatch, shape, density, convert):
    monkeypatch.setattr(onehot, "BLOCK_CELLS", 64)
    matrix = np.random.default_rng(0).random(shape) < density
    data = as_transactions(convert(matrix))
    assert baskets_of(data) == [set(np.flatnonzero(row)) for row in matrix]
    assert (data.to_onehot().to_numpy() == matrix).all()
    assert (data.offsets.dtype, data.codes.dtype, data.counts.dtype) == ("i8", "i4", "i8")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([2, 1], r"'x' holds 2.*data > 0"),
        ([0.5, 1], r"'x' holds 0.5"),
        ([np.nan, 1], r"'x' has missing.*fillna"),
        (pd.array([pd.NA, True]), r"'x' has missing.*fillna"),
        (pd.array([None, True], "bool[pyarrow]"), r"'x' has missing"),
        (pd.arrays.SparseArray([np.nan, 1]), r"'x' has missing"),
        (pd.arrays.SparseArray([0, 3]), r"'x' holds 3"),
        (["a", "b"], r"from_table.*from_long.*from_baskets"),
        (["1", "0"], r"from_table"),
        ([[1], [0, 1]], r"from_baskets"),
        (pd.to_datetime(["2020", "2021"]), r"from_table"),
    ],
)
@pytest.mark.parametrize("others", [{}, {"fine": [0, 1]}])
def test_other_values_are_refused(column, message, others):
    with pytest.raises(ValueError, match=message):
        as_transactions(pd.DataFrame({**others, "x": column}))


def test_repeated_column():
    with pytest.raises(ValueError, match="Two columns are named 'a'"):
        as_transactions(pd.DataFrame([[1, 1, 0]], columns=["a", "b", "a"]))


@pytest.mark.parametrize("labels", [[1, 2], [1.5, 2.5], ["a", 1], [("a", 1), ("a", 2)]])
def test_labels_are_unchanged(labels):
    frame = pd.DataFrame([[1, 0]], columns=labels).astype("Sparse[int]")
    assert repr(as_transactions(frame).labels.tolist()) == repr(labels)


def test_scipy_stored_zeros_and_repeats():
    stored_zero = sparse.csr_array(([0, 1], [0, 1], [0, 2]))
    assert baskets_of(as_transactions(stored_zero)) == [{1}]
    assert stored_zero.nnz == 2
    with pytest.raises(ValueError, match="Column 1 holds 2"):
        as_transactions(sparse.coo_array(([1, 1], ([0, 0], [1, 1]))))


def test_masked_cells_are_missing():
    with pytest.raises(ValueError, match="Column 1 has missing"):
        as_transactions(np.ma.array([[1, 1]], mask=[[False, True]]))


def test_nothing_of_the_users_is_aliased():
    matrix, weights, names = sparse.csr_array(np.eye(2)), np.array([2, 3]), np.array([5, 6])
    data = Transactions.from_onehot(matrix, weights=weights)
    named = as_transactions(pd.DataFrame(np.eye(2), pd.Index(names, copy=False)))
    matrix.indices[:] = weights[:] = names[:] = 0
    assert baskets_of(data) == [{0}, {1}]
    assert data.weights.tolist() == [2, 3]
    assert named.index.tolist() == [5, 6]
