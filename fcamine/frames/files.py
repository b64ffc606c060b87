"""Results to files and back."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import pandas as pd

from fcamine.extras import optional_library
from fcamine.frames.array import ItemsetArray
from fcamine.frames.atomic import replacing
from fcamine.frames.csv_reader import read_csv
from fcamine.frames.csv_writer import write_csv

FilePath = str | os.PathLike[str]

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_PARQUET = (".parquet", ".pq")
_COMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.open, compresslevel=3),
    ".bz2": bz2.open,
    ".xz": partial(lzma.open, preset=1),
}
_BATCH_ROWS = 1 << 17


def separator_of(path: Path) -> str | None:
    """Return the delimiter that the path's name implies, or None for Parquet."""
    name = Path(path.name.lower())
    if name.suffix in _PARQUET:
        return None
    suffix = Path(name.stem).suffix if name.suffix in _COMPRESSORS else name.suffix
    if suffix not in _SEPARATORS:
        raise ValueError(
            f"{path}: the name of a result file ends in .parquet, .csv or .tsv "
            "(the last two may be followed by .gz, .bz2 or .xz)"
        )
    return _SEPARATORS[suffix]


def _parquet() -> ModuleType:
    optional_library("pyarrow", "parquet")
    return import_module("fcamine.frames.parquet")


def _require_frame(frame: Any) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(
            f"Only a DataFrame can be written, not {type(frame).__name__}. "
            "Pass a table such as lattice.concepts, or series.to_frame()"
        )
    names = frame.columns
    if len(names) == 0 or not names.is_unique or not all(isinstance(n, str) for n in names):
        raise ValueError(f"The columns need distinct strings as names, not {list(names)}")


def _checked(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    names = None
    for frame in frames:
        _require_frame(frame)
        names = names or list(frame.columns)
        if list(frame.columns) != names:
            raise ValueError(f"A batch has the columns {list(frame.columns)}, the first {names}")
        yield frame
    if names is None:
        dtypes = {"support": "float64", "itemsets": "itemset", "count": "int64"}
        yield pd.DataFrame(columns=list(dtypes)).astype(dtypes)


def _prepared(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with its columns of sets as itemsets, over just the labels in use."""
    prepared = frame.copy(deep=False)
    for name, column in frame.items():
        holds_sets = column.dtype == object and set(map(type, column.dropna())) == {frozenset}
        if holds_sets or column.dtype == ItemsetArray.dtype:
            rows = ItemsetArray._from_sequence(column).rows
            prepared[name] = ItemsetArray.from_rows(rows.compact())
    return prepared


def write_batches(
    frames: Iterable[pd.DataFrame], path: FilePath | TextIO, *, index: bool = False
) -> None:
    """Write frames with the same columns as one table, in memory that does not grow with it.

    Parameters
    ----------
    frames : iterable of DataFrame
        No frames at all, as from `iter_itemsets` when nothing is frequent, give an empty table
        with the columns ``support, itemsets, count``.
    path : path or text stream
        As for `write`.
    index : bool, default False
        Whether to store the frames' index.

    Examples
    --------
    >>> import sys
    >>> write_batches((pd.DataFrame({"count": [n]}) for n in (2, 1)), sys.stdout)
    count
    2
    1
    """
    frames = _checked(frames)
    if not isinstance(path, str | os.PathLike):
        write_csv(frames, path, ",", index)
        return
    target = Path(path).expanduser()
    sep = separator_of(target)
    with replacing(target) as draft:
        if sep is None:
            _parquet().write_parquet(frames, draft, index)
        else:
            open_file = _COMPRESSORS.get(target.suffix.lower(), open)
            with open_file(draft, "wt", encoding="utf-8", newline="") as stream:
                write_csv(frames, stream, sep, index)


def write(frame: pd.DataFrame, path: FilePath | TextIO) -> None:
    """Write a result to a file that `read_result` reads back equal and other tools open.

    An existing file is replaced only once the new one is complete.

    Parameters
    ----------
    frame : DataFrame
        Any result. Its index is stored too, unless it is the unnamed 0, 1, 2, ...
    path : path or text stream
        Ends in ``.parquet``, or in ``.csv`` or ``.tsv`` and optionally ``.gz``, ``.bz2`` or
        ``.xz``. A stream gets CSV.

    Raises
    ------
    TypeError
        If an item is not a string, number, bool, None or a tuple of these.

    Examples
    --------
    >>> import sys
    >>> itemsets = ItemsetArray.from_sets([{"milk", "bread"}, {7}])
    >>> write(pd.DataFrame({"itemsets": itemsets, "count": [3, 2]}), sys.stdout)
    itemsets,count
    "[""bread"",""milk""]",3
    "[7]",2
    """
    _require_frame(frame)
    frame = _prepared(frame)
    is_default = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    starts = range(0, max(len(frame), 1), _BATCH_ROWS)
    write_batches((frame.iloc[i : i + _BATCH_ROWS] for i in starts), path, index=not is_default)


def read_result(path: FilePath) -> pd.DataFrame:
    """Read a file written by `write`, or by a result's own ``to_csv`` or ``to_parquet``.

    Parameters
    ----------
    path : path
        Its extension gives the format, as for `write`.

    Examples
    --------
    >>> import tempfile
    >>> frame = pd.DataFrame({"itemsets": ItemsetArray.from_sets([{"007", 7}]), "count": [3]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write(frame, f"{folder}/closed.csv")
    ...     read_result(f"{folder}/closed.csv")
       itemsets  count
    0  {7, 007}      3
    """
    source = Path(path).expanduser()
    sep = separator_of(source)
    try:
        return _parquet().read_parquet(source) if sep is None else read_csv(source, sep)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{source} cannot be read as a result: {error}") from error
