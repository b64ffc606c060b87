"""Closed motifs beside pyfim's count of the closed sets of the same windows. One thread."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

import fcamine as fm
from bench.measure import best, data_path, in_new_process, pyfim, resident_mb
from bench.tables import Row, at_least, at_most

PLANTED = "GAT..ACA.TGC"


def _windows(sequences: list[str], span: int) -> list[list[int]]:
    return [
        [256 * offset + ord(letter) for offset, letter in enumerate(text[start : start + span])]
        for text in sequences
        for start in range(len(text))
    ]


def _long_sequence(min_count: int) -> tuple[int, bool, float]:
    rng = np.random.default_rng(5)
    letters = rng.choice(np.frombuffer(b"ACGT", np.uint8), 5_000_000)
    starts = 20 * rng.choice(len(letters) // 20, min_count, replace=False)
    for offset, letter in enumerate(PLANTED):
        if letter != ".":
            letters[starts + offset] = ord(letter)
    found = fm.closed_motifs(letters.tobytes().decode(), min_count=min_count, max_span=12)
    return len(found), bool((found["motif"] == PLANTED).any()), resident_mb("VmHWM")


def motifs() -> Iterator[Row]:
    for name, settings in (
        ("lambda_virus", [(10, 10), (20, 100), (30, 200)]),
        ("globins45", [(10, 2), (20, 3), (30, 5)]),
    ):
        sequences = list(fm.read_fasta(data_path(f"sequences/{name}.fa")))
        for span, min_count in settings:
            ours = best(
                partial(fm.closed_motifs, sequences, min_count=min_count, max_span=span, n_jobs=1)
            )
            theirs = pyfim(_windows(sequences, span), min_count, "c", "fpgrowth eclat", "#")
            ratio = theirs.seconds / ours.seconds
            yield {
                "case": f"{name}, span {span}, count {min_count}",
                "motifs": ours.size,
                "fcamine s": ours.seconds,
                "pyfim s": theirs.seconds,
                "times faster": ratio,
                "bar": at_least(ratio, 3),
            }
    n_motifs, has_planted, peak = in_new_process(_long_sequence, 500)
    if not has_planted:
        raise SystemExit(f"The planted motif {PLANTED} was not found.")
    case = f"5 million letters, span 12, count 500: process peak {peak / 1000:.2f} GB"
    yield {"case": case, "motifs": n_motifs, "bar": at_most(peak / 1000, 2)}
