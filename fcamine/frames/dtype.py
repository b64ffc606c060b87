"""The pandas dtype of an itemset column."""

from __future__ import annotations

import builtins
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from pandas._libs import lib
from pandas.api.extensions import ExtensionDtype, register_extension_dtype

from fcamine.frames.index import ItemsetIndex

if TYPE_CHECKING:
    from fcamine.frames.array import ItemsetArray


@register_extension_dtype
class ItemsetDtype(ExtensionDtype):
    """The dtype ``"itemset"``: each cell is a frozenset, or NaN where it is missing.

    Examples
    --------
    >>> import pandas as pd
    >>> pd.Series([{"milk", "bread"}, None], dtype="itemset")
    0    {bread, milk}
    1              NaN
    dtype: itemset
    """

    name = "itemset"
    type = frozenset
    na_value = np.nan
    index_class = ItemsetIndex

    @classmethod
    def construct_array_type(cls) -> builtins.type[ItemsetArray]:
        from fcamine.frames.array import ItemsetArray

        return ItemsetArray

    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        # `frame.to_parquet` stores str(dtype), and pandas refuses a file that names a dtype it does
        # not know, as it would without fcamine. pyarrow has no hook for that name, and to answer
        # "object" to all would make `frame.dtypes` lie. `fcamine.write` does not depend on this.
        for_pyarrow = sys._getframe(1).f_globals.get("__package__") == "pyarrow"
        return "object" if for_pyarrow else self.name

    def __from_arrow__(self, lists: Any) -> ItemsetArray:
        from fcamine.frames.arrow import from_arrow

        return from_arrow(lists)


# `.str.len()` is refused unless pandas infers for this dtype what it does for plain frozensets.
getattr(lib, "_TYPE_MAP", {})[ItemsetDtype.name] = "mixed"
