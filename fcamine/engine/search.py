"""Scheduling: the tasks of a walk on the calling thread, on a pool of threads or on an executor."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue

from fcamine.engine.database import Database
from fcamine.engine.duplicates import merge_duplicates
from fcamine.engine.remote import LOST, Crew, is_open
from fcamine.engine.run import MANY, Run
from fcamine.engine.tasks import LONG_SLICE, SHORT_SLICE, Order, Search, Task
from fcamine.engine.transpose import transpose
from fcamine.engine.walk.walker import Chunk, Holders, Query

LARGE = 1 << 18
"""Data with so many cells is worth threads from the start."""

Part = tuple[Order, Chunk]


def search(database: Database, query: Query, run: Run) -> Iterator[Part]:
    """Yield the rows of a walk as they are found. Little more is found until they are taken."""
    job = open_search(database, query, run)
    scratch = job.scratch_bytes
    for part in _schedule(job, run):
        grown, scratch = job.scratch_bytes - scratch, job.scratch_bytes
        run.charge(grown)
        yield part
    run.charge(-scratch)


def open_search(database: Database, query: Query, run: Run) -> Search:
    database = run.call(merge_duplicates, len(database.items), database)
    job = run.call(Search, len(database.items), database, query, _holders(database, query, run))
    run.charge(job.scratch_bytes)
    return job


def _holders(database: Database, query: Query, run: Run) -> Holders | None:
    """A sparse root needs the rows of each item, which the walk would find on one thread."""
    offsets, items, weights, counts, n = database
    if len(items) < LARGE or 32 * len(items) > len(weights) * len(counts):
        return None
    if counts[0] == n or counts[-1] < query.min_count:  # the root lacks these items
        return None
    with run.passing():  # the search counts them as scratch
        return transpose(offsets, items, len(counts), run)


def _schedule(job: Search, run: Run) -> Iterator[Part]:
    def on_thread(task: Task) -> Future[Chunk]:
        return run.pool.submit(job.work, task, LONG_SLICE if task.walker else SHORT_SLICE)

    is_local = not is_open(run.resources.executor)
    tasks = job.first_tasks(is_local)
    if not (tasks and is_local):
        yield (), job.root.take_rows()
    if not is_local:
        with Crew(job, run) as crew:
            yield from _share(tasks, crew.size, crew.submit, on_thread, run)
        return
    # A short walk on small data ends before any thread is started.
    budget, n_cells = SHORT_SLICE, len(job.database.items)
    while tasks and (n_cells < LARGE or (n_cells < MANY and run.n_jobs == 1)):
        yield tasks[0].order, job.work(tasks[0], budget)
        tasks, budget = tasks if tasks[0].ranges else [], LONG_SLICE
        if tasks and run.n_jobs > 1:
            break
    if tasks:
        yield from _share(tasks, _n_affordable(n_cells, run), on_thread, on_thread, run)


def _n_affordable(n_cells: int, run: Run) -> int:
    """The threads that fit in the budget. Each has 1.5 tasks, of about 6 bytes for each cell."""
    if n_cells * run.n_jobs < MANY:
        return run.n_jobs
    return max(1, min(run.n_jobs, (run.max_memory - run.used) // (9 * n_cells)))


def n_tasks_for(n_workers: int) -> int:
    """With a few tasks waiting, no worker idles while the next ones are handed out."""
    return (3 * n_workers + 1) // 2 if n_workers > 1 else 1


def _share(
    tasks: list[Task],
    n_workers: int,
    submit: Callable[[Task], Future[Chunk]],
    rescue: Callable[[Task], Future[Chunk]],
    run: Run,
) -> Iterator[Part]:
    """Keep the workers busy, by splitting the tasks that come back whenever there are too few."""
    running: dict[Future[Chunk], Task] = {}
    finished: SimpleQueue[Future[Chunk]] = SimpleQueue()

    def start(future: Future[Chunk], task: Task) -> None:
        running[future] = task
        future.add_done_callback(finished.put)

    while tasks or running:
        for task in tasks:
            while len(tasks) + len(running) < n_tasks_for(n_workers) and (spare := task.split()):
                tasks.append(spare)
        n_lacking = n_tasks_for(n_workers) - len(tasks) - len(running)
        for task in itertools.islice(running.values(), max(n_lacking, 0)):
            task.hurry()
        for task in tasks:
            start(submit(task), task)
        future = run.wait(finished)
        task, tasks = running.pop(future), []
        if isinstance(future.exception(), LOST):
            submit, tasks = rescue, [task]
            continue
        chunk = future.result()
        if task.ranges:
            tasks.append(task)
        yield task.order, chunk
