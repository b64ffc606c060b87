"""Weights: a whole-number multiplicity for each transaction."""

from typing import Any

import numpy as np
import pandas as pd

from fcamine.data.interop import is_frame, to_pandas

# Supports are ratios of counts in float64, which holds whole numbers exactly up to here.
MAX_TOTAL = 2**53


def names_column(weights: Any) -> bool:
    return isinstance(weights, str)


def split_weights(data: Any, weights: Any) -> tuple[Any, Any]:
    """Take the weights out of a frame, if they are given as the name of a column."""
    if not (names_column(weights) and is_frame(data)):
        return data, weights
    frame = to_pandas(to_pandas(data), [weights])
    return frame.drop(columns=weights), frame[weights]


def align_weights(weights: Any, row_labels: pd.Index | None) -> Any:
    """Match a Series to labelled rows by label, as pandas does; all else goes by position."""
    if not isinstance(weights, pd.Series) or row_labels is None or weights.index.equals(row_labels):
        return weights
    if not weights.index.is_unique or not row_labels.isin(weights.index).all():
        raise ValueError(
            "The index of `weights` does not name each transaction once. "
            "To match by position, pass weights.to_numpy()."
        )
    return weights.reindex(row_labels)


def checked_weights(weights: Any, n_rows: int) -> np.ndarray:
    """A new int64 array of the weights."""
    values = np.asarray(weights)
    if values.shape != (n_rows,):
        raise ValueError(
            f"`weights` needs one number for each of the {n_rows:,} transactions, "
            f"but has the shape {values.shape}."
        )
    if pd.isna(values).any():
        raise ValueError("`weights` has missing values. Fill them or drop those transactions.")
    if values.dtype.kind not in "biuf" and not all(map(pd.api.types.is_number, values.tolist())):
        raise TypeError("`weights` must be numbers.")
    values = values.astype(np.float64)
    wrong = (values < 0) | (values != np.floor(values))
    if wrong.any():
        raise ValueError(
            f"`weights` must be whole numbers of 0 or more, not {values[wrong][0]:g}. "
            "Scale and round fractional weights first."
        )
    if values.sum() >= MAX_TOTAL:
        raise ValueError("`weights` must sum to less than 2**53. Scale them down.")
    return values.astype(np.int64)
