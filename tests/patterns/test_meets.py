import math
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fcamine as fm
from tests.patterns import naive

SETS = st.frozensets(st.integers(0, 5))
INTERVALS = st.tuples(st.integers(0, 4), st.integers(4, 8))


def hull(a, b):
    return min(a[0], b[0]), max(a[1], b[1])


def counts(frame, column="pattern"):
    assert frame["count"].is_monotonic_decreasing
    assert len(set(frame[column])) == len(frame)
    return dict(zip(frame[column], frame["count"], strict=True))


@pytest.mark.parametrize(
    ("things", "meet"), [(SETS, operator.and_), (INTERVALS, hull), (st.integers(1, 60), math.gcd)]
)
@given(st.data(), st.integers(1, 5))
def test_equals_the_definition(things, meet, data, min_count):
    objects = data.draw(st.lists(things, max_size=8))
    found = fm.closed_patterns(objects, meet, min_count=min_count)
    assert counts(found) == naive.closed_patterns(objects, meet, min_count)


@given(st.lists(SETS, min_size=3, max_size=20), st.integers(1, 3))
def test_intersection_gives_the_concepts(baskets, min_count):
    concepts = fm.iceberg_lattice(baskets, min_count=min_count).concepts
    found = fm.closed_patterns(baskets, operator.and_, min_count=min_count)
    assert counts(found) == counts(concepts, "itemsets")


def test_arrays_are_patterns():
    found = fm.closed_patterns(np.array([[1, 4], [3, 2]]), np.minimum, min_count=1)
    assert [pattern.tolist() for pattern in found["pattern"]] == [[1, 2], [1, 4], [3, 2]]


def test_refusals():
    with pytest.raises(ValueError, match="must equal x"):
        fm.closed_patterns([1, 2], operator.add, min_count=1)
    with pytest.raises(TypeError, match="function"):
        fm.closed_patterns([1, 2], "min", min_count=1)
    with pytest.raises(fm.ResultTooLarge):
        fm.closed_patterns([1 << i for i in range(40)], operator.or_, min_count=1, max_memory=9999)
