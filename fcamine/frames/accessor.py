"""The ``.itemset`` accessor of a Series."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from pandas.api.extensions import register_series_accessor
from pandas.api.types import is_list_like

from fcamine.frames.array import ItemsetArray


@register_series_accessor("itemset")
class ItemsetAccessor:
    """Vectorised questions about a column of itemsets, or an object column of sets."""

    def __init__(self, series: pd.Series) -> None:
        if series.dtype not in (ItemsetArray.dtype, np.dtype(object)):
            raise AttributeError(f".itemset needs a column of itemsets, not of {series.dtype}")
        self._series = series

    @property
    def _array(self) -> ItemsetArray:
        return ItemsetArray._from_sequence(self._series)

    def _wrap(self, values: np.ndarray) -> pd.Series:
        return pd.Series(values, index=self._series.index, name=self._series.name, copy=False)

    def len(self) -> pd.Series:
        """Return the number of items in each itemset, NaN where it is missing.

        Examples
        --------
        >>> pd.Series([{"a"}, {"a", "b"}], dtype="itemset").itemset.len().tolist()
        [1, 2]
        """
        return self._wrap(self._array._str_len())

    def contains(self, *items: Hashable) -> pd.Series:
        """Return whether each itemset has all the given items.

        Examples
        --------
        >>> pd.Series([{"a"}, {"a", "b"}], dtype="itemset").itemset.contains("a", "b").tolist()
        [False, True]
        """
        if not all(isinstance(item, Hashable) for item in items):
            raise TypeError("contains takes each item as one argument: write contains(*items)")
        return self._wrap(self._array >= frozenset(items))

    def issubset(self, items: Iterable[Hashable]) -> pd.Series:
        """Return whether each itemset has none but the given items.

        Examples
        --------
        >>> pd.Series([{"a"}, {"a", "b"}], dtype="itemset").itemset.issubset(["a", "c"]).tolist()
        [True, False]
        """
        if not is_list_like(items):
            raise TypeError(f"issubset takes a collection of items: write issubset([{items!r}])")
        return self._wrap(self._array <= frozenset(items))

    def join(self, sep: str = ", ") -> pd.Series:
        """Return each itemset as text: its sorted items with `sep` between them.

        Examples
        --------
        >>> pd.Series([{"a"}, {"b", "a", 1}], dtype="itemset").itemset.join(" + ").tolist()
        ['a', '1 + a + b']
        """
        return self._wrap(self._array._str_join(sep))
