"""Users' sequences as one byte a letter, and motifs from those bytes back to strings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from fcamine.data.files.fasta import read_fasta
from fcamine.engine.arrays import offsets_of
from fcamine.engine.patterns.occurrences import WILDCARD, Text
from fcamine.engine.sets import Sets, make_sets

MOST_LETTERS = 2**31 - 1
LARGEST_ALPHABET = 254

_BASES, _GAPS = "ACGTU", "-*?"
_UNSURE_BASES, _UNSURE_RESIDUES = "NRYSWKMBDHVX", "XBZJ"
_FASTA_NAME = re.compile(r"\.(fa|fasta|fna|faa|ffn|fas)(\.(gz|bz2|xz|zip))?\Z", re.IGNORECASE)


class Sequences:
    """The text that the engine reads, in which every unknown letter has become a `.`."""

    def __init__(self, sequences: Any, unknown: str | None) -> None:
        if not (unknown is None or isinstance(unknown, str)):
            raise TypeError(f'unknown must be a string of letters, such as "N", not {unknown!r}.')
        if isinstance(sequences, os.PathLike):
            sequences = read_fasta(sequences)
        self.names, strings = _named(sequences)
        self.lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        if self.lengths.sum() > MOST_LETTERS:
            raise ValueError(f"The sequences have more than {MOST_LETTERS:,} letters in all.")
        joined = "".join(strings)
        is_fasta = isinstance(sequences, pd.Series) and sequences.attrs.get("format") == "fasta"
        if _is_nucleic(joined, is_fasta):
            joined = joined if joined.islower() else joined.upper()
            unknown = _UNSURE_BASES + _GAPS if unknown is None else unknown
            unknown = unknown.upper() + unknown.lower()
        elif unknown is None:
            unknown = _UNSURE_RESIDUES + _GAPS if is_fasta else ""
        self._codes = {} if joined.isascii() else _byte_codes(joined)
        table = self._codes | dict.fromkeys(map(ord, unknown), WILDCARD)
        self.text = Text(
            letters=np.frombuffer(joined.translate(table).encode("latin-1"), np.uint8),
            owners=np.repeat(np.arange(len(strings), dtype=np.int32), self.lengths),
            ends=np.cumsum(self.lengths),
        )

    def encode(self, motifs: list[str]) -> Sets:
        """Spell motifs in the text's bytes. A letter without a byte gets one that is in no text."""
        joined = "".join(motifs)
        known = self._codes or {code: code for code in range(128)}
        table = {ord(letter): known.get(ord(letter), 255) for letter in set(joined)}
        letters = np.frombuffer(joined.translate(table).encode("latin-1"), np.uint8)
        return make_sets(offsets_of(np.fromiter(map(len, motifs), np.int64)), letters, 256)

    def decode(self, motifs: Sets) -> pd.Series:
        """The motifs in pandas' default type for strings. Arrow takes the bytes as they are."""
        dtype = pd.Series([""]).dtype
        if getattr(dtype, "storage", None) == "pyarrow" and not self._codes:
            import pyarrow as pa

            buffers = pa.py_buffer(motifs.offsets), pa.py_buffer(motifs.data)
            return pd.Series(pa.LargeStringArray.from_buffers(len(motifs), *buffers), dtype=dtype)
        joined = motifs.items.tobytes().decode("latin-1")
        joined = joined.translate({code: letter for letter, code in self._codes.items()})
        bounds = motifs.offsets.tolist()
        return pd.Series(list(map(joined.__getitem__, map(slice, bounds, bounds[1:]))), dtype=dtype)


def strings_of(values: Any, name: str) -> list[str]:
    """The strings of a collection. A string by itself is a collection of one."""
    if isinstance(values, str):
        return [values]
    if isinstance(values, bytes | pd.DataFrame) or not isinstance(values, Iterable):
        raise TypeError(
            f"{name} must be a string, or a list or column of them, not {type(values).__name__}."
        )
    strings = values.tolist() if isinstance(values, pd.Series) else list(values)
    for index, value in enumerate(strings):
        if not isinstance(value, str):
            raise TypeError(
                f"{name} must be strings, but number {index} is of type {type(value).__name__}. "
                "Drop missing values, and convert others with str()."
            )
    return strings


def _named(sequences: Any) -> tuple[pd.Index, list[str]]:
    if isinstance(sequences, str) and (
        _FASTA_NAME.search(sequences[-12:]) or (sequences.startswith(">") and "\n" in sequences)
    ):
        raise ValueError(
            "A string is mined as a sequence, but this one looks like a FASTA file or its name. "
            "Pass read_fasta(path) or a pathlib.Path."
        )
    if isinstance(sequences, Mapping):
        names = pd.Index(list(sequences), tupleize_cols=False)
        return names, strings_of(sequences.values(), "sequences")
    strings = strings_of(sequences, "sequences")
    is_series = isinstance(sequences, pd.Series)
    return sequences.index.to_flat_index() if is_series else pd.RangeIndex(len(strings)), strings


def _is_nucleic(text: str, is_fasta: bool) -> bool:
    """Whether there are only nucleotide codes, and nine in ten of them are bases or N.

    A string that is not from a FASTA file must also show four bases: "ANNA" is a word.
    """
    if not text.isascii():
        return False
    totals = np.bincount(np.frombuffer(text.upper().encode(), np.uint8), minlength=128)
    bases, unsure, gaps = (totals[list(s.encode())] for s in (_BASES, _UNSURE_BASES, _GAPS + "."))
    n_codes = bases.sum() + unsure.sum()
    is_typical = (
        n_codes + gaps.sum() == len(text) and bases.sum() + totals[ord("N")] >= 0.9 * n_codes
    )
    return bool(is_typical and (is_fasta or np.count_nonzero(bases) >= 4))


def _byte_codes(text: str) -> dict[int, int]:
    letters = sorted(set(text) - {"."})
    if len(letters) > LARGEST_ALPHABET:
        raise ValueError(
            f"The sequences use {len(letters):,} different letters, and the limit is "
            f"{LARGEST_ALPHABET}. Replace the rare ones by '.'."
        )
    spare = (code for code in range(255) if code != WILDCARD)
    return dict(zip(map(ord, letters), spare, strict=False)) | {WILDCARD: WILDCARD}
