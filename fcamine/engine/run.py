"""One phase of work: its threads, its memory budget, its progress and its cancellation."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from traceback import clear_frames
from types import TracebackType
from typing import Any, TypeVar

import numpy as np

from fcamine.engine.limits import free_memory, usable_cores
from fcamine.engine.progress import Progress
from fcamine.errors import ResultTooLarge

T = TypeVar("T")

MANY = 1 << 22
"""One pass over this many elements can take long enough to hold up Ctrl-C."""
LIGHT = 1 << 16
"""The least part of a pass that takes a few nanoseconds for each element."""
_SURELY_FREE = 32 << 20
_PIECES_PER_THREAD = 4


@dataclass(frozen=True)
class Resources:
    """What a caller allows. None stands for the default."""

    n_jobs: int | None = None
    max_memory: int | None = None
    progress: bool | None = None
    executor: Any = None


class Run:
    """A context that supervises one phase from the calling thread.

    Kernels run on other threads in slices of a few milliseconds, with a call of `charge` between
    them. Ctrl-C thus reaches the calling thread at once, and the others stop at their next slice.

    Parameters
    ----------
    resources
        The caller's limits.
    unit
        What the phase finds, such as "rules", for the progress bar and for `ResultTooLarge`.
    advice
        The sentence that tells how to get fewer of them.
    """

    def __init__(self, resources: Resources, unit: str, advice: str) -> None:
        self.resources = resources
        self.found = 0
        self.used = 0
        self._unit, self._advice = unit, advice
        self._progress = Progress(unit, resources.progress)
        self._lock = threading.Lock()
        self._owner = threading.get_ident()
        self._over = self._is_sharing = False

    @functools.cached_property
    def n_jobs(self) -> int:
        return self.resources.n_jobs or usable_cores()

    @functools.cached_property
    def max_memory(self) -> int:
        return self.resources.max_memory or free_memory() // 2

    @functools.cached_property
    def pool(self) -> ThreadPoolExecutor:
        # A pool for each phase: nothing is left behind for a fork to inherit.
        return ThreadPoolExecutor(self.n_jobs, "fcamine")

    @property
    def _n_threads(self) -> int:
        """Work that is already shared out is not shared out again."""
        return 1 if self._is_sharing or threading.get_ident() != self._owner else self.n_jobs

    def __enter__(self) -> Run:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._over = True
        self._progress.close()
        if "pool" in self.__dict__:
            self.pool.shutdown(wait=kind is not KeyboardInterrupt, cancel_futures=True)
        if isinstance(error, MemoryError | KeyboardInterrupt):
            clear_frames(traceback)  # a notebook keeps the traceback, and with it all the rows
        if isinstance(error, MemoryError) and not isinstance(error, ResultTooLarge):
            raise self.too_large() from error

    def charge(self, n_bytes: int, n_rows: int = 0) -> None:
        """Account for memory about to be used (negative: freed) and rows found, from any thread."""
        if self._over:
            raise CancelledError
        with self._lock:
            self.used += n_bytes
            self.found += n_rows
        if (self.resources.max_memory or self.used > _SURELY_FREE) and self.used > self.max_memory:
            raise self.too_large()
        if threading.get_ident() == self._owner:
            self._progress.show(self.found)

    @contextlib.contextmanager
    def passing(self) -> Iterator[None]:
        """Take back what is charged inside, while no other thread charges."""
        used = self.used
        yield
        self.charge(used - self.used)

    def too_large(self) -> ResultTooLarge:
        so_far = f" ({self.found:,} so far)" if self.found else ""
        return ResultTooLarge(
            f"The {self._unit}{so_far} need more than max_memory={self.max_memory:,} bytes. "
            f"{self._advice}"
        )

    def wait(self, finished: SimpleQueue[T]) -> T:
        """Take the next from a queue, showing progress meanwhile."""
        while True:
            self._progress.show(self.found)
            try:
                return finished.get(timeout=0.1)
            except Empty:
                continue

    def each(
        self, function: Callable[[Any], T], pieces: Sequence[Any], efforts: Any = None
    ) -> list[T]:
        """Call `function` on each piece, on this thread and others. The results keep the order.

        Each thread starts on a block of neighbouring pieces, and then helps with the longest block.
        That keeps the threads off each other's memory pages. Pieces of unequal `efforts` are taken
        from one queue instead, the heaviest first, so that the threads finish together.
        """
        n_threads = min(self._n_threads, len(pieces)) if len(pieces) > 1 else 1
        if n_threads == 1:
            return [function(piece) for piece in pieces]
        if efforts is None:
            ends = itertools.pairwise(even_cuts(len(pieces), n_threads))
            blocks = [deque(range(start, stop)) for start, stop in ends]
        else:
            blocks = [deque(np.argsort(efforts)[::-1].tolist())] * n_threads
        results = {}

        def take(own: deque[int]) -> int | None:
            with self._lock:
                block = own or max(blocks, key=len)
                return block.popleft() if block else None

        def work(own: deque[int]) -> None:
            try:
                while (i := take(own)) is not None:
                    results[i] = function(pieces[i])
            finally:
                with self._lock:
                    for block in blocks:
                        block.clear()

        self._is_sharing = True
        try:
            others = [self.pool.submit(work, block) for block in blocks[1:]]
            work(blocks[0])
            self._results([other for other in others if not other.cancel()])
        finally:
            self._is_sharing = False
        return [results[i] for i in range(len(pieces))]

    def call(self, function: Callable[..., T], size: int, *args: Any) -> T:
        """Make a call that cannot pause. Over many elements, this thread stays free for Ctrl-C."""
        if size < MANY or threading.get_ident() != self._owner:
            return function(*args)
        return self._results([self.pool.submit(function, *args)])[0]

    def _results(self, futures: list[Future[T]]) -> list[T]:
        finished: SimpleQueue[Future[T]] = SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in futures:
            self.wait(finished).result()
        return [future.result() for future in futures]

    def map_range(
        self,
        function: Callable[[int, int], T],
        size: int,
        least: int = 8192,
        most: int = 1 << 20,
        effort_before: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> list[T]:
        """Call `function(start, stop)` over consecutive parts of `range(size)`, at least once.

        A part has about `least` to `most` elements, few enough to leave Ctrl-C prompt when each
        is quick. Otherwise `function` works in slices, and calls `charge` between them. Where some
        elements take much longer than others, `effort_before` lets their parts be cut again.
        """
        if size < 2 * least:
            return [function(0, size)]
        n_shared = _PIECES_PER_THREAD * self.n_jobs if self._n_threads > 1 else 1
        n_parts = max(min(size // least, n_shared), size // most)
        cuts = even_cuts(size, n_parts)
        if effort_before and self._n_threads > 1:
            places = np.linspace(0, size, 64 * n_parts, dtype=np.int64)
            efforts = effort_before(places)
            even = np.searchsorted(efforts, even_cuts(int(efforts[-1]), n_parts // 2))
            cuts = sorted({*cuts, *places[even].tolist()})
            return self._between(function, cuts, np.diff(effort_before(np.array(cuts))))
        if size > 16 * least * n_parts and self._n_threads > 1:  # even a quarter part is long
            cuts = _tapered(cuts, self.n_jobs)
        return self._between(function, cuts)

    def map_evenly(self, function: Callable[[int, int], T], size: int, effort: int) -> list[T]:
        """As `map_range` with one part for each thread, for a pass over `effort` elements."""
        if effort < MANY >> 3:
            return [function(0, size)]
        cuts = even_cuts(size, self._n_threads)
        return self._between(functools.partial(self.call, function, effort), cuts)

    def _between(
        self, function: Callable[[int, int], T], cuts: list[int], efforts: Any = None
    ) -> list[T]:
        return self.each(lambda part: function(*part), list(itertools.pairwise(cuts)), efforts)

    def apply(self, operation: np.ufunc, out: np.ndarray, *operands: Any) -> np.ndarray:
        """An elementwise NumPy operation on the threads."""

        def part(start: int, stop: int) -> None:
            own = (each[start:stop] if isinstance(each, np.ndarray) else each for each in operands)
            operation(*own, out=out[start:stop])

        self.map_range(part, len(out), 1 << 18)
        return out


def even_cuts(size: int, n_parts: int) -> list[int]:
    return [size * part // n_parts for part in range(n_parts + 1)]


def _tapered(cuts: list[int], n_threads: int) -> list[int]:
    """End each thread's block in short parts, so that the threads finish together."""
    last = [cuts[end - 1 : end + 1] for end in even_cuts(len(cuts) - 1, n_threads)[1:] if end]
    return sorted({*cuts, *(stop - (stop - start) // n for start, stop in last for n in (2, 4, 8))})
