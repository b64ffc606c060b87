"""Encoding, reading and writing, each beside the plain way to do it."""

from __future__ import annotations

import gzip
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fcamine as fm
from bench import shapes
from bench.measure import as_lists, best, data_path, fimi, pyfim_on
from bench.tables import Row, at_least


def _row(case: str, ours: Callable[[], Any], yardstick: str, theirs: Any, bar: float) -> Row:
    seconds = best(ours, id).seconds
    other = best(theirs, id).seconds if callable(theirs) else theirs
    times = {"fcamine s": seconds, "yardstick": yardstick, "its s": other}
    return {
        "case": case,
        **times,
        "times faster": other / seconds,
        "bar": at_least(other / seconds, bar),
    }


def inputs() -> Iterator[Row]:
    from mlxtend.preprocessing import TransactionEncoder

    onehot = fimi("connect").to_onehot().copy()
    yield _row(
        "connect from a bool frame",
        lambda: fm.Transactions.from_onehot(onehot).counts,
        "pyfim on connect@10000",
        pyfim_on("connect@10000").seconds,
        100,
    )

    orders = shapes.baskets(1_200_000, 50_000, 10)
    lines = pd.DataFrame(
        {"order": np.repeat(orders.index, np.diff(orders.offsets)), "item": orders.codes}
    )
    lines = lines[:10_000_000]
    names = np.array([f"product {i}" for i in range(50_000)], object)
    for kind, frame in (
        ("numbers", lines),
        ("shuffled numbers", lines.sample(frac=1, random_state=0)),
        ("names", lines.assign(item=names[lines["item"]])),
    ):
        yield _row(
            f"from_long, {len(frame):,} rows of {kind}",
            lambda frame=frame: fm.Transactions.from_long(frame, transaction="order", item="item"),
            "pd.factorize of both columns",
            lambda frame=frame: [pd.factorize(frame[name]) for name in frame],
            0.5,
        )

    retail = as_lists(fimi("retail"))
    yield _row(
        "from_baskets, retail",
        lambda: fm.Transactions.from_baskets(retail),
        "mlxtend's TransactionEncoder",
        lambda: TransactionEncoder().fit_transform(retail),
        5,
    )

    with tempfile.TemporaryDirectory() as folder:
        for name in "retail", "connect":
            path = Path(folder, f"{name}.dat")
            path.write_bytes(gzip.decompress(data_path(f"fimi/{name}.dat.gz").read_bytes()))
            yield _row(
                f"read {path.name}",
                lambda p=path: fm.read(p),
                "split and int",
                lambda p=path: _split(p),
                5,
            )

        frame = fm.closed_itemsets(fimi("chess"), min_count=1300)[:1_000_000]
        plain, path = frame.astype({"itemsets": object}), Path(folder, "itemsets.csv")
        yield _row(
            f"write {len(frame):,} itemsets as CSV",
            lambda: fm.write(frame, path),
            "to_csv of frozensets",
            lambda: plain.to_csv(path, index=False),
            5,
        )


def _split(path: Path) -> list[list[int]]:
    with path.open() as file:
        return [list(map(int, line.split())) for line in file]
