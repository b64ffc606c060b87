"""Itemset columns as Arrow lists. Importing this module needs pyarrow."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from fcamine.frames.array import ItemsetArray
from fcamine.frames.dtype import ItemsetDtype
from fcamine.frames.labels import encode
from fcamine.frames.rows import Rows, offsets_of
from fcamine.frames.stored import SortedLabels, from_json, plain, without_repeats

_ITEM_TYPES = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
# Items that share none of those types. The struct tells them from plain strings.
_JSON_ITEM = pa.struct([("json", pa.large_string())])


class ItemsetType(pa.ExtensionType):
    """Marks a list column as itemsets. A reader that does not know it sees the lists."""

    def __init__(self, storage_type: pa.DataType) -> None:
        super().__init__(storage_type, "fcamine.itemset")

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: pa.DataType, serialized: bytes) -> ItemsetType:
        return cls(storage_type)

    def to_pandas_dtype(self) -> ItemsetDtype:
        return ItemsetArray.dtype


pa.register_extension_type(ItemsetType(pa.large_list(pa.large_string())))


class ArrowLabels(SortedLabels):
    """Sorted labels that turn rows into Arrow lists."""

    @cached_property
    def _items(self) -> pa.Array:
        values = list(map(plain, self.labels))
        types = set(map(type, values)) or {str}
        if types == {int} and not -(1 << 63) <= values[0] <= values[-1] < 1 << 63:
            return self._json_items
        if len(types) == 1 and (item_type := _ITEM_TYPES.get(types.pop())) is not None:
            return pa.array(values, item_type)
        return self._json_items

    @cached_property
    def _json_items(self) -> pa.Array:
        texts = pa.array(self.json, pa.large_string())
        return pa.StructArray.from_arrays([texts], fields=list(_JSON_ITEM))

    def to_lists(self, rows: Rows, item_type: pa.DataType | None = None) -> pa.Array:
        """Return the rows as sorted lists, of the item type that earlier rows had, if any."""
        items = self._json_items if item_type == _JSON_ITEM else self._items
        if item_type is not None and items.type != item_type:
            if len(rows.codes):
                raise TypeError(f"Items of type {items.type} cannot follow items of {item_type}")
            items = pa.array([], item_type)
        mask = pa.array(rows.missing.copy()) if rows.missing.any() else None
        items = items.take(self.sort(rows).codes)
        return pa.LargeListArray.from_arrays(rows.offsets, items, mask=mask)


def to_arrow(array: ItemsetArray, arrow_type: pa.DataType | None) -> pa.Array:
    """Return a column as the given type of list, by default as `ItemsetType`."""
    rows = array.rows.compact()
    storage_type = getattr(arrow_type, "storage_type", arrow_type)
    as_json = getattr(storage_type, "value_type", None) == _JSON_ITEM
    lists = ArrowLabels(rows.labels).to_lists(rows, _JSON_ITEM if as_json else None)
    if arrow_type is None:
        return ItemsetType(lists.type).wrap_array(lists)
    return lists.cast(storage_type).cast(arrow_type)


def _rows_of(chunk: pa.Array) -> Rows:
    lists = chunk.storage if isinstance(chunk, pa.ExtensionArray) else chunk
    items = lists.flatten()
    as_json = pa.types.is_struct(items.type)
    encoded = (items.field("json") if as_json else items).dictionary_encode("encode")
    distinct = encoded.dictionary.to_pylist()
    codes, labels = encode([from_json(json.loads(d)) for d in distinct] if as_json else distinct)
    offsets = offsets_of(lists.value_lengths().fill_null(0).to_numpy())
    rows = Rows.complete(offsets, codes[encoded.indices.to_numpy()], labels)
    return without_repeats(replace(rows, missing=np.asarray(lists.is_null())))


def from_arrow(lists: pa.Array | pa.ChunkedArray) -> ItemsetArray:
    """Return the itemset column for Arrow lists."""
    chunks = lists.chunks if isinstance(lists, pa.ChunkedArray) else [lists]
    return ItemsetArray.from_rows(Rows.concat([*map(_rows_of, chunks)] or [Rows.from_sets([])]))
