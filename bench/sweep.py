"""Shapes that the public data sets lack, and every interface on a small and a large input."""

from __future__ import annotations

import io
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fcamine as fm
from bench import shapes as make
from bench.itemsets import whole
from bench.measure import Timing, as_lists, best, check_counts, data_path, fimi, pyfim, pyfim_calls
from bench.tables import Row, at_least, at_most

SHAPES = {
    "10 million short baskets": (partial(make.baskets, 10**7, 20_000, 3), 200, "fpgrowth eclat"),
    "long tail: a million items": (partial(make.baskets, 10**6, 10**6, 8), 10, "eclat"),
    "long rows: 2,000 × 1,000 at 10%": (partial(make.uniform, 2000, 1000, 0.1), 12, "eclat"),
    "40 rows × 20,000 items": (partial(make.uniform, 40, 20_000, 0.1), 2, "carpenter"),
    "200 rows × 20,000 rare items": (partial(make.uniform, 200, 20_000, 0.02), 3, "carpenter"),
    "even frequencies: 100,000 × 100": (partial(make.uniform, 100_000, 100, 0.05), 10, "eclat"),
    "a million copies of 500 baskets": (
        partial(make.duplicated, 10**6, 500),
        2000,
        "fpgrowth eclat",
    ),
    "dense noise: 20,000 × 30": (partial(make.uniform, 20_000, 30, 0.5), 400, "fpgrowth"),
    "genomes": (make.genomes, 4, "eclat"),
    "1,000 small baskets": (partial(make.baskets, 1000, 200, 6), 3, "fpgrowth eclat"),
}


def shapes() -> Iterator[Row]:
    for name, (build, min_count, miners) in SHAPES.items():
        data = build()
        ours, theirs = _beside_pyfim(data, min_count, miners)
        check_counts(name, ours.size, theirs.size)
        ratio = theirs.seconds / ours.seconds
        yield {
            "case": f"{name} @{min_count}",
            "closed": ours.size,
            "fcamine s": ours.seconds,
            "pyfim s": theirs.seconds,
            "times faster": ratio,
            "bar": at_least(ratio, 1),
            "edges s": best(partial(_edges, data, min_count), runs=1).seconds,
        }
    yield _in_a_loop("1,000 small baskets")


def _beside_pyfim(data: fm.Transactions, min_count: int, miners: str) -> tuple[Timing, Timing]:
    """Runs of a millisecond are noisy, so their comparison is the median of 15."""
    own, rows = partial(fm.closed_itemsets, data, min_count=min_count, n_jobs=1), as_lists(data)
    pairs: list[tuple[Timing, Timing]] = []
    while not pairs or (len(pairs) < 15 and pairs[0][0].seconds < 0.01):
        pairs.append((best(own), pyfim(rows, min_count, "c", miners, "#")))
    return sorted(pairs, key=lambda pair: pair[1].seconds / pair[0].seconds)[len(pairs) // 2]


def _in_a_loop(name: str) -> Row:
    """As for each group of a frame. The collection before a run of `best` empties the caches."""
    build, min_count, miners = SHAPES[name]
    data = build()
    own = partial(fm.closed_itemsets, data, min_count=min_count, n_jobs=1)
    calls = pyfim_calls(as_lists(data), min_count, "c", "#")
    ours, *peers = (
        min(timeit.repeat(call, number=20, repeat=25)) / 20
        for call in (own, *(calls[miner] for miner in miners.split()))
    )
    ratio = min(peers) / ours
    times = {"fcamine s": ours, "pyfim s": min(peers), "times faster": ratio}
    return {"case": f"{name} @{min_count}, in a loop", **times, "bar": at_least(ratio, 1)}


def pictures() -> Iterator[Row]:
    """A diagram of 100 concepts, from the lattice to an SVG file."""
    for name, data in (
        ("numbers", fimi("mushroom")),
        ("long names", fm.read(data_path("tables/mushroom.csv.gz"))),
    ):
        lattice = fm.iceberg_lattice(data, 0.3)
        plot = partial(lattice.plot, max_concepts=100)
        built = best(plot, id).seconds
        saved = best(
            lambda plot=plot: plot().figure.savefig(io.BytesIO(), format="svg"), id
        ).seconds
        yield {
            "mushroom, items as": name,
            "plot() s": built,
            "with saving s": saved,
            "bar": at_most(saved, 2),
        }


def _edges(data: fm.Transactions, min_count: int) -> pd.DataFrame:
    return fm.iceberg_lattice(data, min_count=min_count, n_jobs=1).edges


def _calls(n_rows: int, folder: Path) -> dict[str, Callable[[], Any]]:
    from fcamine.sklearn import ClosedItemsetFeatures

    data, options = make.baskets(n_rows, 1000, 8), {"min_count": 5 + n_rows // 5000, "n_jobs": 1}
    baskets, onehot = as_lists(data), data.to_onehot()
    lines = pd.DataFrame(
        {"order": np.repeat(data.index, np.diff(data.offsets)), "item": data.codes}
    )
    table = pd.DataFrame(np.random.default_rng(6).integers(0, 5, (n_rows, 12)))
    closed, lattice = fm.closed_itemsets(data, **options), fm.iceberg_lattice(data, **options)
    rules, last = lattice.rules(min_confidence=0.3), len(lattice.concepts) - 1
    itemset, column = lattice.concepts["itemsets"][last], closed["itemsets"]
    features = ClosedItemsetFeatures(min_support=0.005).fit(data)
    source = folder / "baskets.dat"
    source.write_text("".join(" ".join(map(str, basket)) + "\n" for basket in baskets))
    lines.to_csv(folder / "lines.csv", index=False)

    def command(*words: str) -> Callable[[], Any]:
        threshold = [] if words[0] == "info" else ["--min-count", str(options["min_count"])]
        return partial(
            subprocess.check_output, [sys.executable, "-m", "fcamine", *words, source, *threshold]
        )

    miners = "closed_itemsets frequent_generators frequent_itemsets maximal_itemsets count_itemsets"
    commands = "info closed frequent maximal generators lattice rules"
    return {
        "from_baskets": partial(fm.Transactions.from_baskets, baskets),
        "from_onehot": partial(fm.Transactions.from_onehot, onehot),
        "from_long": partial(fm.Transactions.from_long, lines, transaction="order", item="item"),
        "from_table": partial(fm.Transactions.from_table, table),
        "to_onehot": data.to_onehot,
        "read, FIMI": partial(fm.read, source),
        "read, long CSV": partial(fm.read, folder / "lines.csv", transaction="order", item="item"),
        **{name: partial(getattr(fm, name), data, **options) for name in miners.split()},
        "minimal_rare_itemsets": partial(fm.minimal_rare_itemsets, data, **options),
        "iter_itemsets": lambda: sum(map(len, fm.iter_itemsets(data, **options))),
        "closed_itemsets, include": partial(fm.closed_itemsets, data, include=[5], **options),
        "closed_itemsets, top_k": partial(fm.closed_itemsets, data, top_k=1000, n_jobs=1),
        "iceberg_lattice, all parts": partial(whole, data, **options),
        "closed-first, all parts": partial(whole, data, algorithm="closed-first", **options),
        "Lattice.from_closed": partial(fm.Lattice.from_closed, closed, n_rows, n_jobs=1),
        "association_rules": partial(fm.association_rules, data, min_confidence=0.3, **options),
        "rules, all metrics": partial(lattice.rules, min_confidence=0.3, metrics="all"),
        "rules, representative": partial(lattice.rules, min_confidence=0.3, basis="representative"),
        "rules, min_improvement": partial(lattice.rules, min_confidence=0.3, min_improvement=0.05),
        "rules, targets": partial(lattice.rules, min_confidence=0.3, targets=[5]),
        "implications, canonical": lattice.implications,
        "implications, direct": partial(lattice.implications, basis="direct"),
        "stability": lambda: fm.iceberg_lattice(data, **options).stability(),
        **{
            name: partial(getattr(lattice, name), itemset)
            for name in ("closure", "support", "concept")
        },
        **{
            name: partial(getattr(lattice, name), last)
            for name in ("extent", "parents", "children")
        },
        "meet and join": lambda: (lattice.meet(0, last), lattice.join(1, last)),
        "plot": lambda: lattice.plot().figure.savefig(io.BytesIO(), format="svg"),
        "plot_rules": lambda: fm.plot_rules(rules).figure.savefig(io.BytesIO(), format="png"),
        "to_dot, 300 concepts": partial(lattice.to_dot, max_concepts=300),
        "to_networkx": lattice.to_networkx,
        "ClosedItemsetFeatures.transform": partial(features.transform, data),
        "itemset.contains": partial(column.itemset.contains, 5),
        "itemset.join": partial(column.itemset.join, ", "),
        "merge on itemsets": partial(closed.merge, closed, on="itemsets"),
        **{
            f"{verb.__name__}, {suffix}": partial(verb, *frame, folder / f"rules.{suffix}")
            for suffix in ("csv", "parquet")
            for verb, frame in ((fm.write, [rules]), (fm.read_result, []))
        },
        **{f"fcamine {name}": command(name) for name in commands.split()},
    }


def interfaces() -> Iterator[Row]:
    seconds: dict[str, Row] = {}
    for n_rows in 1000, 300_000:
        with tempfile.TemporaryDirectory() as folder:
            for name, call in _calls(n_rows, Path(folder)).items():
                row = seconds.setdefault(name, {"call": name})
                row[f"{n_rows:,} baskets, ms"] = 1000 * best(call, id, 2).seconds
    yield from seconds.values()
