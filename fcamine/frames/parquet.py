"""Frames to Parquet and back. Importing this module needs pyarrow."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fcamine.frames.array import ItemsetArray
from fcamine.frames.arrow import ArrowLabels, ItemsetType
from fcamine.frames.cells import from_text, to_text
from fcamine.frames.labels import object_array
from fcamine.frames.stored import ITEMSET_COLUMNS, stored_columns

# Field metadata, which other readers ignore, says how a column is to be read.
_MARK = b"fcamine"
_ITEMSETS, _CELLS = b"itemset", b"cell"


class _ColumnConverter:
    """Turns one column of every batch into Arrow, as the type of the first batch."""

    def __init__(self, first: pd.Series) -> None:
        self._labels: ArrowLabels | None = None
        self._type: pa.DataType | None = None
        self._mark = _ITEMSETS if isinstance(first.array, ItemsetArray) else None
        # Arrow would turn tuples into lists, and integers among floats into floats.
        if first.dtype == object and pd.api.types.infer_dtype(first) != "string":
            self._mark = _CELLS

    def __call__(self, values: pd.Series) -> pa.Array:
        if self._mark == _ITEMSETS:
            rows = ItemsetArray._from_sequence(values).rows
            if self._labels is None or self._labels.source is not rows.labels:
                self._labels = ArrowLabels(rows.labels)
            array = self._labels.to_lists(rows, getattr(self._type, "value_type", None))
        elif self._mark == _CELLS:
            array = pa.array(list(map(to_text, values)), pa.large_string())
        else:
            array = pa.array(values, self._type, from_pandas=True)
        self._type = array.type
        return array

    def field(self, name: str) -> pa.Field:
        return pa.field(name, self._type, metadata={_MARK: self._mark} if self._mark else None)


def _pandas_schema(frame: pd.DataFrame, index: bool) -> pa.Schema:
    """Return the field names, and the metadata by which pandas restores the index and dtypes."""
    empty = frame.iloc[:0]
    itemsets = [name for name, dtype in empty.dtypes.items() if dtype == ItemsetArray.dtype]
    return pa.Schema.from_pandas(
        empty.astype(dict.fromkeys(itemsets, object)), preserve_index=index
    )


def write_parquet(frames: Iterable[pd.DataFrame], path: Path, index: bool) -> None:
    """Write each frame that has rows as a row group."""
    frames = iter(frames)
    first = next(frames)
    if len(first) == 0:
        first = next(filter(len, frames), first)
    converters = list(map(_ColumnConverter, stored_columns(first, index)))

    def convert(frame: pd.DataFrame) -> list[pa.Array]:
        return [
            f(column) for f, column in zip(converters, stored_columns(frame, index), strict=True)
        ]

    batches = chain([convert(first)], map(convert, filter(len, frames)))
    template = _pandas_schema(first, index)
    names = template.names[first.shape[1] :] + template.names[: first.shape[1]]
    fields = map(_ColumnConverter.field, converters, names)
    schema = pa.schema(fields, template.metadata)
    with pq.ParquetWriter(path, schema) as writer:
        for arrays in batches:
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _mark(field: pa.Field) -> bytes | None:
    """Return a field's mark. The usual itemset columns need none: other tools drop the marks."""
    is_list = pa.types.is_list(field.type) or pa.types.is_large_list(field.type)
    default = _ITEMSETS if is_list and field.name in ITEMSET_COLUMNS else None
    return (field.metadata or {}).get(_MARK, default)


def read_parquet(path: Path) -> pd.DataFrame:
    """Read what `write_parquet` or ``DataFrame.to_parquet`` wrote."""
    with pq.ParquetFile(path) as file:
        table = file.read()
    marks = {field.name: _mark(field) for field in table.schema}
    fields = [
        field.with_type(ItemsetType(field.type)) if marks[field.name] == _ITEMSETS else field
        for field in table.schema
    ]
    frame = table.cast(pa.schema(fields, table.schema.metadata)).to_pandas()
    for name in frame.columns:
        if marks.get(name) == _CELLS:
            values = object_array(list(map(from_text, frame[name])))
            frame[name] = pd.Series(values, frame.index, dtype=object)
    return frame
