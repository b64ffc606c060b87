"""Random data for the tests, and the translation of result frames into the naive module's terms."""

import numpy as np
from hypothesis import strategies as st

PAPER = [frozenset(row) for row in ("ACDE", "ABCDE", "AB", "D", "B")]


def random_rows(seed, n_rows, n_items, density):
    """Rows over the items 0, 1, ..., whose frequencies differ."""
    rng = np.random.default_rng(seed)
    cells = rng.random((n_rows, n_items)) < density * rng.uniform(0.5, 1.5, n_items)
    return [frozenset(np.flatnonzero(row).tolist()) for row in cells]


@st.composite
def databases(draw, max_items=7, max_rows=14, max_copies=1):
    """A list of one or more frozensets, and a count from 1 to its length."""
    row = st.frozensets(st.integers(0, max_items - 1))
    dense_row = row.map(lambda missing: frozenset(range(max_items)) - missing)
    distinct = draw(st.lists(row | dense_row, min_size=1, max_size=max_rows))
    rows = [row for row in distinct for _ in range(draw(st.integers(1, max_copies)))]
    return rows, draw(st.integers(1, max(1, len(rows) // 3)) | st.integers(1, len(rows)))


def as_family(frame):
    """The dict from itemset to count of a frame without repeated itemsets."""
    family = dict(zip(frame["itemsets"], frame["count"], strict=True))
    assert len(family) == len(frame)
    return family
