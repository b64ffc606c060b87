"""The first call ever, the first call of a process, and a warm call, on a small table."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import fcamine as fm
from bench import shapes
from bench.itemsets import whole
from bench.measure import best
from bench.tables import Row, at_most

_BASKETS = "[set('ACDE'), set('ABCDE'), set('AB'), set('D'), set('B')]"


def _row(case: str, seconds: float, bar: float) -> Row:
    return {"case": case, "s": seconds, "bar": at_most(seconds, bar)}


def startup() -> Iterator[Row]:
    small = shapes.uniform(200, 12, 0.4).to_onehot()
    for name in "closed_itemsets", "association_rules":
        command = [sys.executable, "-c", f"import fcamine as fm; fm.{name}({_BASKETS}, 0.2)"]
        with tempfile.TemporaryDirectory() as cache:
            process = partial(
                subprocess.check_output, command, env=os.environ | {"NUMBA_CACHE_DIR": cache}
            )
            yield _row(f"{name}, first process, empty cache", best(process, runs=1).seconds, 20)
            yield _row(f"{name}, later process", best(process).seconds, 1.5)
    for name, call in (
        ("closed_itemsets", fm.closed_itemsets),
        ("concepts, generators and edges", whole),
        ("association_rules", partial(fm.association_rules, min_confidence=0.5)),
    ):
        yield _row(
            f"{name}, warm", best(partial(call, small, min_support=0.1), runs=20).seconds, 0.005
        )
    process = partial(subprocess.check_output, [sys.executable, "-m", "fcamine", "--help"])
    yield {"case": "fcamine --help", "s": best(process).seconds}
