"""The tasks of a walk on a process pool or a Dask cluster.

A task travels as its place in the tree. The worker rebuilds that place, walks for a while, and
sends back its rows and the place that it reached. Nothing else lives on a worker, so a task whose
worker dies is simply done again.

A process pool's workers answer in files. A worker that died halfway through a long answer in the
pool's pipe would leave the pool waiting for the rest forever.
"""

from __future__ import annotations

import functools
import pickle
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fcamine.engine.database import Database
from fcamine.engine.run import Run
from fcamine.engine.sets import concatenate
from fcamine.engine.tasks import SHORT_SLICE, Search, Task
from fcamine.engine.walk.walker import Chunk, Query, Ranges

LOST = BrokenExecutor, CancelledError
"""How an executor says that a task will never come back."""

SHORTEST_TURN, LONGEST_TURN = 0.005, 0.25
"""Seconds. Turns start short, so that the first tasks come back to be split."""

Answer = tuple[Chunk, Ranges]


@dataclass(frozen=True)
class _Shipment:
    """The data of one search, or the file that holds it. Only the name tells shipments apart."""

    name: str
    content: tuple[Database, Query] | Path = field(compare=False)


def is_open(executor: Any) -> bool:
    """False for no executor, and for a Dask client that has been closed."""
    return executor is not None and getattr(executor, "status", None) != "closed"


class Crew(ExitStack):
    """An executor's workers, each of which receives the data once."""

    def __init__(self, job: Search, run: Run) -> None:
        super().__init__()
        executor, content = run.resources.executor, (job.database, job.query)
        shipment: Any = _Shipment(uuid.uuid4().hex, content)
        if hasattr(executor, "scatter"):  # a Dask client
            size = sum(executor.nthreads().values())
            shipment = executor.scatter(shipment, broadcast=True, hash=False)
            executor = executor.get_executor(pure=False)
        else:
            size = getattr(executor, "_max_workers", run.n_jobs)
            shipment = replace(shipment, content=_filed(content, self.enter_context(_folder())))
        self.size: int = run.resources.n_jobs or size
        self._executor, self._shipment, self._started = executor, shipment, time.monotonic()
        self._pending: set[Future[Any]] = set()
        self.callback(_unpack.cache_clear)  # the workers may be threads of this process
        self.callback(lambda: [future.cancel() for future in list(self._pending)])

    def submit(self, task: Task) -> Future[Chunk]:
        """Like `Search.work`, this updates the task before the future is done."""
        outer: Future[Chunk] = Future()

        def pass_on(inner: Future[Answer | Path]) -> None:
            self._pending.discard(inner)
            try:
                chunk, task.ranges = _opened(answer := inner.result())
                if isinstance(answer, Path):
                    answer.unlink()
            except BaseException as error:
                outer.set_exception(error)
            else:
                outer.set_result(chunk)

        seconds = min(SHORTEST_TURN + (time.monotonic() - self._started) / 8, LONGEST_TURN)
        try:
            inner = self._executor.submit(_take_turn, self._shipment, task.ranges, seconds)
        except RuntimeError as error:  # broken, or shut down before a lazy lattice needed it
            outer.set_exception(BrokenExecutor(error))
        else:
            self._pending.add(inner)
            inner.add_done_callback(pass_on)
        return outer


@contextmanager
def _folder() -> Iterator[Path]:
    """A temporary folder. It is renamed before it is emptied, so no late answer can get in."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as outer:
        folder = Path(tempfile.mkdtemp(dir=outer))
        try:
            yield folder
        finally:
            with suppress(OSError):
                folder.rename(Path(outer, "closed"))


def _filed(content: Any, folder: Path) -> Path:
    path = folder / f"{uuid.uuid4().hex}.pickle"
    with path.open("wb") as file:
        pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)
    return path


def _opened(content: Any) -> Any:
    return pickle.loads(content.read_bytes()) if isinstance(content, Path) else content


@functools.lru_cache(maxsize=2)
def _unpack(shipment: _Shipment) -> Search:
    return Search(*_opened(shipment.content))


def _take_turn(shipment: _Shipment, ranges: Ranges, seconds: float) -> Answer | Path:
    job, task = _unpack(shipment), Task(list(ranges))
    chunks = [job.work(task, SHORT_SLICE)]
    deadline = time.monotonic() + seconds
    while task.ranges and time.monotonic() < deadline:
        chunks.append(job.work(task, 4 * SHORT_SLICE))
    job.release(task)
    sets, *numbers = zip(*chunks, strict=True)
    answer = Chunk(concatenate(sets), *map(np.concatenate, numbers)), task.ranges
    return _filed(answer, shipment.content.parent) if isinstance(shipment.content, Path) else answer
