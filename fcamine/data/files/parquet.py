"""Parquet files, whose columns have types of their own."""

from typing import Any

import pandas as pd

from fcamine.data.files.options import Options, ask_for_layout
from fcamine.data.interop import require_columns, to_pandas
from fcamine.data.transactions import Transactions
from fcamine.data.weights import split_weights
from fcamine.extras import optional_library


def read_parquet(data: bytes, layout: str | None, options: Options) -> Transactions:
    table = _load(data, layout, options)
    frame = to_pandas(table)
    if layout == "long":
        frame = frame.reset_index() if set(frame.index.names) & set(options.columns) else frame
        keys, item = options.transaction, options.item
        return Transactions.from_long(frame, keys, item, weights=options.weights)
    frame, weights = split_weights(frame, options.weights)
    if isinstance(weights, pd.Series) and options.weights_column is not None:
        weights = weights.to_numpy()
    if layout == "table":
        return Transactions.from_table(frame, options.bins, weights=weights)

    lists = [field.name for field in table.schema if hasattr(field.type, "value_field")]
    if len(lists) == 1 and layout != "onehot":
        baskets = pd.Series(table[lists[0]].to_pylist(), frame.index, dtype=object)
        return Transactions.from_baskets(baskets, weights=weights)
    if layout == "baskets":
        return Transactions.from_baskets(frame, weights=weights)
    names = list(map(str, frame.columns))
    if len(names) > 1 and _holds_row_names(frame.iloc[:, 0]):
        frame = frame.set_index(frame.columns[0])
        if layout is None and not frame.index.is_unique:
            ask_for_layout(names)
    try:
        return Transactions.from_onehot(frame, weights=weights)
    except ValueError:
        if layout is None and weights is None:
            ask_for_layout(names)
        raise


def _load(data: bytes, layout: str | None, options: Options) -> Any:
    parquet = optional_library("pyarrow.parquet", "parquet")
    pyarrow = optional_library("pyarrow", "parquet")
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        if layout != "long":
            return file.read()
        options.require_long_columns(file.schema_arrow.names)
        require_columns(pd.Index(file.schema_arrow.names), options.columns)
        return file.read(columns=options.columns)
    except (OSError, pyarrow.ArrowInvalid, pyarrow.ArrowNotImplementedError) as error:
        raise ValueError(f"it is not a readable Parquet file ({error}).") from None


def _holds_row_names(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    return kind == "string" or (kind == "integer" and len(column) >= 10 and column.is_unique)
