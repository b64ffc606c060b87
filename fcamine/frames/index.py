"""An index of itemsets."""

import numpy as np
import pandas as pd


class ItemsetIndex(pd.Index):
    """What ``set_index``, ``groupby`` and ``merge`` make of an itemset column.

    A plain Index builds every frozenset to learn whether it is sorted or unique, which each merge
    asks. This one builds them only to look a label up.
    """

    # A merge join needs a total order, and ``<`` on sets is a partial one.
    _can_use_libjoin = False

    @property
    def is_unique(self) -> bool:
        if "is_unique" not in self._cache:
            self._cache["is_unique"] = not self.array.duplicated().any()
        return self._cache["is_unique"]

    @property
    def is_monotonic_increasing(self) -> bool:
        return self._is_chain(step=1)

    @property
    def is_monotonic_decreasing(self) -> bool:
        return self._is_chain(step=-1)

    def _is_chain(self, step: int) -> bool:
        """Return whether each itemset is a subset of the next, in the given direction."""
        if self.hasnans or (np.diff(self.array.rows.lengths()) * step < 0).any():
            return False
        cells = self.array[::step]
        return bool((cells[:-1] <= cells[1:]).all())

    def _get_engine_target(self) -> np.ndarray:
        return np.asarray(self.array)
