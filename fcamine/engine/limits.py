"""How many cores and how much memory this process may use."""

from __future__ import annotations

import os
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_NO_LIMIT = 2**62


def usable_cores() -> int:
    """The cores that the process is allowed on, capped by a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _numbers(_CGROUP / "cpu.max")
    return min(cores or 1, -(-quota[0] // quota[1])) if len(quota) == 2 else cores or 1


def free_memory() -> int:
    """The bytes left under the tightest of the machine, the address space and the container."""
    import psutil

    room = [psutil.virtual_memory().available, *_container_room()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(0, min(room))


def _container_room() -> list[int]:
    """The room in each control group around the process (v2 and v1). Idle file cache is room."""
    room = []
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers == "":
            top, limit, usage = _CGROUP, "memory.max", "memory.current"
        elif controllers == "memory":
            top, limit, usage = _CGROUP / "memory", "memory.limit_in_bytes", "memory.usage_in_bytes"
        else:
            continue
        inner = Path(group.lstrip("/"))
        for folder in (top / part for part in (inner, *inner.parents)):
            if (figures := _numbers(folder / limit)) and figures[0] < _NO_LIMIT:
                stats = dict(row.split() for row in _text(folder / "memory.stat").splitlines())
                used = sum(_numbers(folder / usage)) - int(stats.get("inactive_file", 0))
                room.append(figures[0] - used)
    return room


def _numbers(path: Path) -> list[int]:
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
