"""A walk as tasks that run in slices, split on demand, and move between threads or processes."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from fcamine.engine.arrays import longest_row
from fcamine.engine.database import Database
from fcamine.engine.walk.walker import Chunk, Holders, Query, Ranges, Walker

SHORT_SLICE, LONG_SLICE = 1 << 13, 1 << 18
"""Budgets in steps, of roughly 50 ns each."""

Order = tuple[int, ...]
"""Sorting chunks by this, stably, restores the order of a single walk."""


@dataclass
class Task:
    """The rest of a walk from some place in the tree. A walker stays with it between slices."""

    ranges: Ranges
    walker: Walker | None = None
    order: Order = field(init=False)

    def __post_init__(self) -> None:
        *above, (following, _) = self.ranges
        self.order = (*(position - 1 for position, _ in above), following)

    def split(self) -> Task | None:
        """Give away the later half of the highest children that are left, if any can be spared."""
        for level, (following, stop) in enumerate(self.ranges):
            if stop - following > (level == len(self.ranges) - 1):
                middle = (following + stop) // 2
                self.ranges[level] = following, middle
                if self.walker:
                    self.walker.set_stop(level, middle)
                return Task([*self.ranges[:level], (middle, stop)])
        return None

    def hurry(self) -> None:
        """End the slice that is running soon, so that the task can be split."""
        if walker := self.walker:
            walker.cut_short(SHORT_SLICE)


class Search:
    """A query on a database: the root, which is built once, and the walkers that share it."""

    def __init__(self, database: Database, query: Query, holders: Holders | None = None) -> None:
        self.database, self.query = database, query
        self._longest = longest_row(database.offsets)
        self.root = Walker(database, query, self._longest)
        self.root.open_root(database, holders)
        self.walkers: list[Walker] = []
        self._idle: deque[Walker] = deque()

    @property
    def scratch_bytes(self) -> int:
        return self.root.scratch_bytes + sum(walker.scratch_bytes for walker in self.walkers)

    def first_tasks(self, is_local: bool = True) -> list[Task]:
        """The whole walk, or nothing. In this process the root's walker goes on, with its rows."""
        walker = self.root if is_local else None
        return [Task(self.root.ranges(), walker)] if self.root.walk.depth == 1 else []

    def work(self, task: Task, budget: int) -> Chunk:
        """Do one slice of a task. A task that is done has no ranges left."""
        if task.walker is None:
            task.walker = self._idle_walker()
            task.walker.go_to(self.root, task.ranges)
        task.walker.walk.min_count = self.query.min_count
        is_done = task.walker.advance(budget)
        chunk, task.ranges = task.walker.take_rows(), [] if is_done else task.walker.ranges()
        if is_done:
            self.release(task)
        return chunk

    def release(self, task: Task) -> None:
        if task.walker and task.walker is not self.root:  # the root lives in its scratch
            self._idle.append(task.walker)
        task.walker = None

    def _idle_walker(self) -> Walker:
        try:
            return self._idle.pop()
        except IndexError:
            walker = Walker(self.database, self.query, self._longest)
            self.walkers.append(walker)
            return walker
