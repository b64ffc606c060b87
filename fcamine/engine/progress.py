"""What a person at a terminal or a notebook sees during long work. Pipes and logs see nothing."""

from __future__ import annotations

import functools
import sys
import time
from typing import Any

_DELAY = 1.0


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())


@functools.cache
def announce_compilation() -> None:
    """Explain the slow first call, once in a process."""
    if is_watched():
        message = "fcamine is compiling its kernels. This happens once; later runs start at once."
        print(message, file=sys.stderr, flush=True)


class Progress:
    """A count of rows found. By default it appears after a second, and only to a person."""

    def __init__(self, unit: str, show: bool | None) -> None:
        self._unit = unit
        self._wanted = show
        self._due = time.monotonic() + (_DELAY if show is None else 0)
        self._bar: Any = None

    def show(self, found: int) -> None:
        if self._bar is not None:
            self._bar.update(found - self._bar.n)
        elif found and time.monotonic() >= self._due and self._is_wanted():
            from tqdm import tqdm  # the text bar, which needs no widgets in a notebook

            self._bar = tqdm(initial=found, unit=f" {self._unit}", unit_scale=True, leave=False)

    def _is_wanted(self) -> bool:
        if self._wanted is None:
            self._wanted = is_watched()
        return self._wanted

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
