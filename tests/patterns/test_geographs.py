import itertools
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fcamine as fm
from tests.patterns import naive


@st.composite
def graphs(draw):
    place = st.tuples(st.integers(0, 2), st.integers(0, 2))
    places = draw(st.lists(place, min_size=2, max_size=5, unique=True))
    labels = st.sampled_from(draw(st.sampled_from(["a", "ab"])))
    pairs = st.sampled_from(list(itertools.combinations(range(len(places)), 2)))
    edges = [(*pair, draw(labels)) for pair in draw(st.lists(pairs, max_size=5, unique=True))]
    return [(*place, draw(labels)) for place in places], edges


def shapes(frame, points, edges):
    found = {
        naive.shape(points, vertices, [edge for edge in edges if edge[:2] in pairs]): count
        for vertices, pairs, count in frame.itertuples(index=False)
    }
    assert len(found) == len(frame)
    assert frame["count"].is_monotonic_decreasing
    return found


def grid(size):
    return list(itertools.product(range(size), repeat=2))


@given(graphs(), st.integers(1, 3))
def test_equals_the_definition(graph, min_count):
    found = fm.closed_geographs(*graph, min_count=min_count)
    assert shapes(found, *graph) == naive.closed_geographs(*graph, min_count)


@pytest.mark.parametrize("scale", [Fraction(1, 3), Decimal("0.1"), 2.0, 2**26 + 1, 10**30 + 1])
def test_a_similarity_changes_nothing(scale):
    edges = [(0, 1), (1, 4), (4, 5), (7, 8)]
    moved = [((x - 2 * y + 1) * scale, (2 * x + y) * scale) for x, y in grid(3)]
    frames = [fm.closed_geographs(points, edges, min_count=2) for points in (grid(3), moved)]
    assert set(frames[0].itertuples(index=False)) == set(frames[1].itertuples(index=False))


def test_images_of_more_than_one_word():
    fillers = [(100 + i, i**3, i) for i in range(61)]
    square, edges = [(*place, "a") for place in grid(2)] + [(2, 0, "a")], [(0, 1), (0, 2), (1, 3)]
    small = fm.closed_geographs(square, edges, min_count=2)
    names = [*range(5, 66), *range(5)]
    large = fm.closed_geographs(dict(zip(names, fillers + square, strict=True)), edges, min_count=2)
    plain = large[large["vertices"].itemset.issubset(range(5))]
    assert set(plain.itertuples(index=False)) == set(small.itertuples(index=False))


def test_frames_in_and_files_out(tmp_path):
    points = pd.DataFrame(grid(2), list("pqrs"), ["x", "y"])
    edges = pd.DataFrame({"source": list("pqsrq"), "target": list("qsrpp"), "label": None})
    found = fm.closed_geographs(points, edges, min_count=1)
    assert found["count"].tolist() == [12, 8, 4]
    fm.write(found, tmp_path / "found.csv")
    pd.testing.assert_frame_equal(fm.read_result(tmp_path / "found.csv"), found)


@pytest.mark.parametrize("points", [[], [(0, 0)], [(0, 0, "a"), (1, 1, "b")]])
def test_nothing_frequent(points):
    assert fm.closed_geographs(points, min_count=2).shape == (0, 3)


@pytest.mark.parametrize(
    ("points", "edges", "message"),
    [
        ([(0, 0.1)], [], "exactly"),
        ([(0, float("nan"))], [], "exactly"),
        ([(0, 1), (0, 1.0)], [], "coincide"),
        ([(0,)], [], "Each of the points"),
        (grid(2), [(0, 4)], "not among"),
        (grid(2), [(1, 1)], "loop"),
        (grid(2), [(0, 1, "a"), (1, 0, "b")], "two labels"),
        (grid(15), [], "limit is 10,000,000"),
    ],
)
def test_bad_graphs(points, edges, message):
    with pytest.raises(ValueError, match=message):
        fm.closed_geographs(points, edges, min_count=2)
