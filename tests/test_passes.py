"""The engine's plain passes, however they are cut into parts, and the arguments of kernels."""

import itertools

import numpy as np
import pytest

from fcamine.engine import classes, run, transpose
from fcamine.engine.arrays import longest_row
from fcamine.engine.database import Database, keep_items
from fcamine.engine.lattice import generators
from fcamine.engine.sets import Sets


@pytest.fixture(params=[1, 2, 7])
def phase(request, monkeypatch):
    monkeypatch.setattr(run, "MANY", 8)
    with run.Run(run.Resources(request.param), "cells", "") as phase:
        yield phase


each_table = pytest.mark.parametrize(
    "table",
    [
        np.random.default_rng(0).random((n_rows, 20)) < density
        for n_rows, density in [(0, 0.5), (5, 0), (3, 0.9), (30, 1), (400, 0.05)]
    ],
)


def as_rows(table):
    return np.append(0, table.sum(axis=1).cumsum()), table.nonzero()[1].astype(np.int32)


@pytest.mark.parametrize("size", [0, 1, 5, 6, 47, 1000, 100_003])
def test_parts_cover_a_range_in_order(size, phase):
    for parts in (
        phase.map_range(range, size, 3),
        phase.map_range(range, size, 3, 100, effort_before=np.square),
        phase.map_evenly(range, size, size),
    ):
        assert list(itertools.chain(*parts)) == list(range(size))


@each_table
def test_transposing(table, phase, monkeypatch):
    monkeypatch.setattr(transpose, "FEWEST_CELLS", 1)
    starts, rows = transpose.transpose(*as_rows(table), 20, phase)
    assert np.diff(starts).tolist() == table.sum(axis=0).tolist()
    assert rows.tolist() == table.T.nonzero()[1].tolist()


@each_table
@pytest.mark.parametrize("wanted", [[], [7], range(0, 20, 2), range(20)])
@pytest.mark.parametrize("weights", [[1], [2, 0], [2, 0, 1], [0] * 150 + [3] * 250])
def test_keeping_items(table, wanted, weights, phase):
    weights = np.resize(weights, len(table))
    counts = weights @ table
    rows = Database(*as_rows(table), weights, counts, int(weights.sum()))
    database, kept = keep_items(rows, np.array(wanted, np.int64), phase)
    assert kept.tolist() == sorted(wanted, key=lambda item: -counts[item])
    stays = table[:, wanted].any(axis=1) & (weights > 0)
    offsets, items = as_rows(table[stays] & np.isin(range(20), wanted))
    assert database.offsets.tolist() == offsets.tolist()
    assert kept[database.items].tolist() == items.tolist()
    assert database.weights.tolist() == weights[stays].tolist()


@pytest.mark.parametrize("n_led", [0, 1, 300])
def test_classes_end_in_their_leaders(n_led, phase, monkeypatch):
    monkeypatch.setattr(classes, "LIGHT", 5)
    rows, leaders = 200 + np.arange(n_led), np.random.default_rng(1).integers(0, 200, n_led)
    distinct, (starts, members) = classes.with_leaders(rows, leaders, 200, phase)
    assert distinct.tolist() == sorted(set(leaders))
    assert [members[start:stop].tolist() for start, stop in itertools.pairwise(starts)] == [
        [*rows[leaders == leader], leader] for leader in distinct
    ]


@pytest.mark.parametrize("n_before", [0, 1, generators.CROWD - 1, generators.CROWD, 9000])
@pytest.mark.parametrize("excess", [0, 1])
def test_a_crowd_is_seen_wherever_it_starts(n_before, excess):
    starts = np.cumsum([0, *[1] * n_before, generators.CROWD + excess, 1])
    assert generators.Generators(None, starts).is_crowded == bool(excess)


def test_kernels_take_read_only_arrays():
    offsets = np.frombuffer(np.array([0, 2, 7, 8]).tobytes(), np.int64)
    assert longest_row(offsets) == 5
    assert len(Sets(offsets=offsets)) == 3


@pytest.mark.parametrize("misfit", [np.arange(8, dtype=np.int32), np.arange(8)[::2]])
def test_kernels_refuse_arrays_of_another_width_or_with_gaps(misfit):
    with pytest.raises((TypeError, ValueError), match=r"int64|contiguous"):
        longest_row(misfit)
    with pytest.raises(TypeError, match=r"int64|contiguous"):
        Sets(offsets=misfit)
