"""The pandas dtype of an itemset column."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

import numpy as np
from pandas._libs import lib
from pandas.api.extensions import ExtensionDtype, register_extension_dtype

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

    @classmethod
    def construct_array_type(cls) -> builtins.type[ItemsetArray]:
        from fcamine.frames.array import ItemsetArray

        return ItemsetArray

    def __repr__(self) -> str:
        return self.name


# `.str.len()` is refused unless pandas infers for this dtype what it does for plain frozensets.
getattr(lib, "_TYPE_MAP", {})[ItemsetDtype.name] = "mixed"
