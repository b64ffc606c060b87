"""Clocks, memory gauges, the data sets, and the peers."""

from __future__ import annotations

import functools
import gc
import itertools
import multiprocessing
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import fcamine as fm

DENSE = "mushroom@1", "chess@1000", "connect@10000", "adult@1"
SPARSE = "retail@2", "T10I4D100K@2", "T25I10D10K@3", "BMS-WebView-1@5"


class Timing(NamedTuple):
    seconds: float
    size: Any


def best(function: Callable[[], Any], size: Callable[[Any], Any] = len, runs: int = 3) -> Timing:
    """The quickest of a few runs, for the product and its peers alike. Slow calls run once."""
    timings: list[Timing] = []
    while len(timings) < runs and not (timings and min(timings).seconds > 15):
        gc.collect()
        start = time.perf_counter()
        result = function()
        timings.append(Timing(time.perf_counter() - start, size(result)))
        del result
    return min(timings)


def in_turns(functions: list[Callable[[], Any]], n_rounds: int) -> np.ndarray:
    """Each function's better of two runs in each round. In turns, all meet the quiet moments."""
    rounds = [[best(each, id, runs=2).seconds for each in functions] for _ in range(n_rounds)]
    return np.array(rounds)


def data_path(name: str) -> Path:
    return Path(os.environ["FCAMINE_DATA"], name)


@functools.cache
def fimi(name: str) -> fm.Transactions:
    return fm.read(data_path(f"fimi/{name}.dat.gz"))


def load(case: str) -> tuple[fm.Transactions, int]:
    name, min_count = case.split("@")
    return fimi(name), int(min_count)


def as_lists(data: fm.Transactions) -> list[list[int]]:
    codes = data.codes.tolist()
    return [codes[start:stop] for start, stop in itertools.pairwise(data.offsets.tolist())]


def pyfim_calls(
    rows: list[list[int]], min_count: int, target: str, report: str
) -> dict[str, Callable[[], Any]]:
    import fim

    options = {"target": target, "supp": -min_count, "report": report}
    return {
        "fpgrowth": lambda: fim.fpgrowth(rows, algo="c", **options),
        "eclat": lambda: fim.eclat(rows, algo="o", **options),
        "carpenter": lambda: fim.carpenter(rows, **options),
    }


def pyfim(rows: list[list[int]], min_count: int, target: str, miners: str, report: str) -> Timing:
    """The quickest of pyfim's miners, on ready lists. With the report "#" they only count."""
    calls = pyfim_calls(rows, min_count, target, report)
    size = (lambda table: int(sum(dict(table).values()))) if report == "#" else len
    first, name = min((best(calls[name], size, 1), name) for name in miners.split())
    return first if first.seconds > 15 else min(first, best(calls[name], size, 2))


@functools.cache
def pyfim_on(case: str, target: str = "c", report: str = "#") -> Timing:
    """Eclat is far behind on chess and connect, and FP-growth on retail at a count of 2."""
    data, min_count = load(case)
    miners = "fpgrowth" if case.startswith(("chess", "connect")) else "fpgrowth eclat"
    miners = "eclat" if case == "retail@2" and target == "c" else miners
    return pyfim(as_lists(data), min_count, target, miners, report)


def check_counts(case: str, ours: int, peer: int) -> None:
    """pyfim leaves out a set that is in every row, and its Eclat can lose a few more."""
    if not 0 <= ours - peer <= 1 + ours // 100_000:
        raise SystemExit(f"{case}: fcamine finds {ours:,}, and its peer {peer:,}")


def in_new_process(function: Callable[..., Any], *args: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def resident_mb(field: str = "VmRSS") -> float:
    """Linux only. The field VmHWM is the peak."""
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 / 1e6


def with_peak(function: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and how far the process grew at the most, in MB."""
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_mb()
    return function(), resident_mb("VmHWM") - before
