"""Threads, the sizes of tasks, and runs that must stay within limits."""

from __future__ import annotations

import heapq
import resource
import signal
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import fcamine as fm
from bench import shapes
from bench.itemsets import whole
from bench.measure import (
    DENSE,
    SPARSE,
    best,
    data_path,
    in_new_process,
    in_turns,
    load,
    resident_mb,
    with_peak,
)
from bench.sweep import SHAPES
from bench.tables import Row, at_least, at_most
from fcamine.bridge import all_rows
from fcamine.engine.database import keep_items
from fcamine.engine.limits import usable_cores
from fcamine.engine.miners import CLOSED, Query
from fcamine.engine.run import Resources, Run
from fcamine.engine.search import n_tasks_for
from fcamine.engine.tasks import SHORT_SLICE, Search, Task


def _shared_jobs() -> Iterator[tuple[str, Callable[..., Any]]]:
    for name, call, cases in (
        ("closed", fm.closed_itemsets, ("chess@700", "connect@5000", *SPARSE)),
        ("lattice", whole, (*DENSE[1:], "retail@2")),
        ("generators", fm.frequent_generators, ("retail@3",)),
        ("frequent", fm.frequent_itemsets, ("chess@1000",)),
        ("rules", fm.association_rules, ("chess@2000", "retail@4")),
    ):
        for case in cases:
            data, min_count = load(case)
            yield f"{case} {name}", partial(call, data, min_count=min_count)
    build, min_count, _ = SHAPES[name := "10 million short baskets"]
    yield f"{name} @{min_count} closed", partial(fm.closed_itemsets, build(), min_count=min_count)


def threads() -> Iterator[Row]:
    counts = [n for n in (2, 4, 8, 16, 32, 64) if n <= usable_cores()]
    for case, call in _shared_jobs():
        seconds = in_turns([partial(call, n_jobs=n) for n in [1, *counts]], 5)
        alone, *shared = seconds.min(axis=0)
        gains = {f"gain on {n}": alone / own for n, own in zip(counts, shared, strict=True)}
        yield {
            "case": case,
            "1 thread s": alone,
            **gains,
            "median gain on 2": np.median(seconds[:, 0] / seconds[:, 1]),
            "bar": at_least(gains["gain on 2"], 1.7),
        }


def _simulate(job: Search, n_workers: int) -> tuple[float, list[float]]:
    """Run the scheduler's policy on one thread, with a clock for each imagined worker.

    Each turn pays for rebuilding its path, as on an executor. Sending rows costs nothing here.
    """
    free, turns, now = [0.0] * n_workers, [], 0.0
    running: list[tuple[float, int, Task]] = []
    tasks = job.first_tasks()
    while tasks or running:
        for task in tasks:
            while len(tasks) + len(running) < n_tasks_for(n_workers) and (spare := task.split()):
                tasks.append(spare)
        for task in tasks:
            start = time.perf_counter()
            job.work(task, SHORT_SLICE)
            job.release(task)
            turns.append(time.perf_counter() - start)
            end = max(heapq.heappop(free), now) + turns[-1]
            heapq.heappush(free, end)
            heapq.heappush(running, (end, len(turns), task))
        now, _, task = heapq.heappop(running)
        tasks = [task] if task.ranges else []
    return now, turns


def tasks() -> Iterator[Row]:
    """A projection from measured task times. It leaves out the network and the final sort."""
    for case in DENSE + SPARSE:
        data, min_count = load(case)
        with Run(Resources(n_jobs=1), "itemsets", "") as run:
            database, _ = keep_items(all_rows(data), np.flatnonzero(data.counts >= min_count), run)
        root = best(partial(Search, database, Query(CLOSED, min_count)), id).seconds
        alone = best(partial(fm.count_itemsets, data, min_count=min_count, n_jobs=1)).seconds
        row: Row = {"case": case, "walk s": alone, "serial root s": root}
        for n_workers in 16, 64, 256:
            span, turns = _simulate(Search(database, Query(CLOSED, min_count)), n_workers)
            if n_workers == 16:
                row |= {"tasks": len(turns), "largest, % of all": 100 * max(turns) / sum(turns)}
            row[f"projected gain on {n_workers}"] = alone / (root + span)
        yield row


def _stream() -> tuple[int, float]:
    n_rows = sum(map(len, fm.iter_itemsets(shapes.each_lacks_one(27), min_count=1)))
    return n_rows, resident_mb("VmHWM") / 1000


def _growth(n_rows: int) -> tuple[float, float]:
    mine = partial(fm.closed_itemsets, min_support=2e-4, n_jobs=1)
    data = shapes.baskets(n_rows, 20_000, 6)
    mine(shapes.baskets(10_000, 20_000, 6))
    peak = with_peak(partial(mine, data))[1]
    return best(partial(mine, data)).seconds, peak


CALLS: dict[str, Callable[..., Any]] = {
    "closed": fm.closed_itemsets,
    "generators": fm.frequent_generators,
    "frequent": fm.frequent_itemsets,
    "maximal": fm.maximal_itemsets,
    "rare": fm.minimal_rare_itemsets,
    "lattice": whole,
    "rules": fm.association_rules,
}


def _refusals(name: str) -> dict[str, float]:
    resource.setrlimit(resource.RLIMIT_AS, (5 * 10**9,) * 2)
    data = shapes.each_lacks_one(60) if name == "60" else fm.read(data_path(name))
    seconds = {}
    for kind, call in CALLS.items():
        start = time.perf_counter()
        try:
            call(data, min_support=0.5)
        except fm.ResultTooLarge:
            seconds[kind] = time.perf_counter() - start
        else:
            raise SystemExit(f"{kind} did not refuse {name}")
        call([[1, 2], [1]], min_count=1)
    return seconds


def _delay_of_ctrl_c(call: Callable[[], Any], after: float) -> float:
    timer = threading.Timer(after, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    start = time.perf_counter()
    try:
        timer.start()
        while True:
            call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after


def limits() -> Iterator[Row]:
    def row(case: str, value: float, unit: str, bar: float) -> Row:
        return {"case": case, "value": value, "unit": unit, "bar": at_most(value, bar)}

    n_rows, peak = in_new_process(_stream)
    yield row(f"stream {n_rows:,} closed itemsets: process peak", peak, "GB", 1)
    small, large = (in_new_process(_growth, n_rows) for n_rows in (10**6, 10**7))
    yield row("from 1 to 10 million baskets: time", large[0] / small[0], "times", 12)
    yield row("from 1 to 10 million baskets: memory", large[1] / small[1], "times", 12)
    for name, title in (
        ("60", "60 rows that each lack one item"),
        ("genes/presence_absence.Rtab.gz", "the gene file"),
    ):
        seconds = in_new_process(_refusals, name)
        slowest = max(seconds, key=seconds.__getitem__)
        yield row(f"refuse {title} under 5 GB, slowest call ({slowest})", seconds[slowest], "s", 60)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    data, min_count = load("chess@1900")
    fm.association_rules(data, min_count=2500)
    calls = (
        partial(whole, data, min_count=1000),
        partial(fm.association_rules, data, min_count=min_count),
    )
    delays = [
        _delay_of_ctrl_c(partial(call, n_jobs=n_jobs), after)
        for call in calls
        for n_jobs in (1, 2)
        for after in np.linspace(0.1, 3, 6)
    ]
    yield row("Ctrl-C in lattices and rules, slowest of 24", float(max(delays)), "s", 0.5)
