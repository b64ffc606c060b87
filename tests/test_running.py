"""Limits, Ctrl-C, progress, executors, and the places that a library gets called from."""

import contextlib
import io
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fcamine as fm
from fcamine.engine import limits, progress, remote, search
from tests.strategies import PAPER, random_rows
from tests.test_itemsets import MINERS

RUNAWAY = ~np.eye(60, dtype=bool)
DATA = fm.Transactions.from_baskets(random_rows(1, 2000, 40, 0.45))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, fork or rlimits")


def python(script, **options):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def n_edges(min_count=150):
    return len(fm.iceberg_lattice(DATA, min_count=min_count).edges)


@pytest.mark.parametrize(
    "call",
    [
        *(lambda data, miner=miner, **o: miner(data, **o) for miner, _ in MINERS.values()),
        lambda data, **options: fm.iceberg_lattice(data, **options).edges,
        fm.association_rules,
    ],
)
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_a_runaway_result_is_refused_and_the_next_call_works(call, n_jobs):
    with pytest.raises(fm.ResultTooLarge, match=r"max_memory=3,000,000 bytes.*min_support"):
        call(RUNAWAY, min_count=30, max_memory=3_000_000, n_jobs=n_jobs)
    assert len(call(PAPER, min_count=2)) > 0
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("fcamine")]


def test_many_threads_do_not_use_up_the_memory_of_a_small_result():
    """Each thread's scratch grows with the data, so fewer threads search."""
    cells = np.random.default_rng(0).integers(0, 256, (400_000, 150), np.uint8) < 20
    data = fm.Transactions.from_onehot(cells)
    assert len(data.codes) > search.MANY
    found = fm.closed_itemsets(data, min_count=2000, n_jobs=64, max_memory=70_000_000)
    assert len(found) == 150 + 150 * 149 // 2


def test_a_stream_may_be_larger_than_max_memory():
    batches = fm.iter_itemsets(~np.eye(21, dtype=bool), min_count=1, max_memory=3_000_000)
    assert sum(map(len, batches)) == 2**21 - 2


def test_wide_data_streams_in_bounded_memory():
    wide = np.random.default_rng(0).random((18, 6000)) < 0.8
    assert fm.count_itemsets(wide, min_count=1, max_memory=30_000_000).sum() > 200_000


def test_included_items_count_towards_max_memory():
    rows = np.c_[np.ones((15, 100), bool), ~np.eye(15, dtype=bool)]
    assert len(fm.closed_itemsets(rows, min_count=1, include=range(100))) == 2**15 - 1
    with pytest.raises(fm.ResultTooLarge):
        fm.closed_itemsets(rows, min_count=1, include=range(100), max_memory=3_000_000)


def test_the_subsets_of_a_very_long_row_are_refused():
    with pytest.raises(fm.ResultTooLarge):
        fm.frequent_itemsets([range(30_000)], min_count=1)


def test_counts_beyond_64_bits():
    assert fm.count_itemsets([range(80)], min_count=1, kind="frequent").sum() == 2**80 - 1


@posix_only
def test_the_default_limit_heeds_the_address_space():
    process = python("""
        import resource, numpy as np, psutil, fcamine as fm
        fm.closed_itemsets([[1]], 1)
        room = psutil.Process().memory_info().vms + 700 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (room, room))
        try:
            fm.closed_itemsets(~np.eye(60, dtype=bool), min_count=1)
        except fm.ResultTooLarge as error:
            print(error.__cause__, len(fm.closed_itemsets([[1], [1, 2]], min_count=1)))
    """)
    assert process.communicate()[0].split() == ["None", "2"]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/pod/box", {"pod/box/memory.max": "max", "pod/memory.max": "9000"}),
        ("4:memory:/elsewhere", {"memory/memory.limit_in_bytes": "9000"}),
    ],
)
def test_the_default_limit_heeds_a_container(membership, files, tmp_path, monkeypatch):
    folder = Path(list(files)[-1]).parent
    usage = {f"{folder}/memory.{name}": "3000" for name in ("current", "usage_in_bytes")}
    others = {f"{folder}/memory.stat": "inactive_file 500", "cpu.max": "50000 100000"}
    for name, text in (files | usage | others | {"own": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(limits, "_CGROUP", tmp_path)
    monkeypatch.setattr(limits, "_MEMBERSHIP", tmp_path / "own")
    assert (limits.free_memory(), limits.usable_cores()) == (6500, 1)


@posix_only
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_an_endless_run(n_jobs):
    process = python(f"""
        import numpy as np, signal, threading, fcamine as fm
        signal.signal(signal.SIGINT, signal.default_int_handler)
        fm.closed_itemsets([[1]], 1)
        try:
            threading.Timer(0.2, print, ["running"], dict(flush=True)).start()
            fm.count_itemsets(~np.eye(60, dtype=bool), min_count=1, n_jobs={n_jobs})
        except KeyboardInterrupt:
            print(len(fm.closed_itemsets([[1], [1, 2]], min_count=1)))
    """)
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "2\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "option", "is_shown"),
    [
        (Terminal, None, True),
        (Terminal, False, False),
        (io.StringIO, None, False),
        (io.StringIO, True, True),
    ],
)
def test_progress_is_for_people_unless_asked_for(stream, option, is_shown, monkeypatch):
    fm.closed_itemsets(PAPER, 0.2)
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "_DELAY", 0)
    fm.closed_itemsets(DATA, min_count=150, progress=option)
    assert ("closed itemsets" in sys.stderr.getvalue()) == is_shown


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({}, ValueError, "exactly one"),
        ({"min_support": 0.1, "min_count": 1}, ValueError, "exactly one"),
        ({"min_support": float("nan")}, ValueError, "fraction"),
        ({"min_support": "0.1"}, TypeError, "fraction"),
        ({"min_count": 0.5}, ValueError, "min_support"),
        ({"min_count": True}, TypeError, "whole number"),
        ({"top_k": 0}, ValueError, "top_k"),
        ({"min_count": 1, "n_jobs": 0}, ValueError, "n_jobs"),
        ({"min_count": 1, "max_memory": "2GB"}, TypeError, "max_memory"),
        ({"min_count": 1, "executor": 4}, TypeError, "executor"),
        ({"min_count": 1, "progress": "yes"}, TypeError, "progress"),
        ({"min_count": 1, "algorithm": "apriori"}, ValueError, "'charm'"),
        ({"min_count": 1, "min_length": 3, "max_length": 2}, ValueError, "above"),
    ],
)
def test_bad_options_name_their_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        fm.closed_itemsets(PAPER, **options)


# Executors


def check_executor(executor):
    for miner in fm.closed_itemsets, fm.frequent_itemsets, fm.maximal_itemsets:
        local = miner(DATA, min_count=60)
        assert len(local) > 10_000
        assert miner(DATA, min_count=60, executor=executor).equals(local)
    lattice = fm.iceberg_lattice(DATA, min_count=150, executor=executor)
    assert lattice.edges.equals(fm.iceberg_lattice(DATA, min_count=150).edges)


@pytest.fixture
def short_turns(monkeypatch):
    monkeypatch.setattr(remote, "LONGEST_TURN", 0)


def sabotaged(submit, kill, after):
    calls = []

    def counted(*args, **keywords):
        calls.append(args)
        if len(calls) == after:
            kill()
        return submit(*args, **keywords)

    return counted, calls


@pytest.mark.usefixtures("short_turns")
def test_a_process_pool_gives_the_same_rows_even_if_a_worker_dies(monkeypatch):
    expected = fm.closed_itemsets(DATA, min_count=40)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        check_executor(pool)
        counted, calls = sabotaged(
            pool.submit, lambda: pool._processes[min(pool._processes)].kill(), 4
        )
        monkeypatch.setattr(pool, "submit", counted)
        assert fm.closed_itemsets(DATA, min_count=40, executor=pool).equals(expected)
    assert len(calls) >= 4
    assert all(isinstance(shipment.content, Path) for _, shipment, *_ in calls)


@pytest.mark.usefixtures("short_turns")
def test_dask_gives_the_same_rows_even_if_a_worker_dies(monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected = fm.closed_itemsets(DATA, min_count=40)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        check_executor(client)
        pid = cluster.workers[0].pid
        counted, calls = sabotaged(client.submit, lambda: os.kill(pid, signal.SIGTERM), 4)
        monkeypatch.setattr(client, "submit", counted)
        assert fm.closed_itemsets(DATA, min_count=40, executor=client).equals(expected)
    assert len(calls) > 4


@pytest.mark.usefixtures("short_turns")
def test_a_pools_answers_are_too_short_to_be_cut_off(monkeypatch):
    """A pipe takes 512 bytes in one piece on any system."""
    take_turn, answers = remote._take_turn, []

    def noted(*args):
        answers.append(answer := take_turn(*args))
        return answer

    monkeypatch.setattr(remote, "_take_turn", noted)
    with ThreadPoolExecutor(2) as pool:
        assert len(fm.closed_itemsets(DATA, min_count=40, executor=pool)) > 10_000
    assert 0 < max(len(pickle.dumps(answer)) for answer in answers) < 300
    assert not answers[0].parents[1].exists()


def test_a_lattice_outlives_its_executor():
    with ThreadPoolExecutor(2) as pool:
        lattice = fm.iceberg_lattice(DATA, min_count=150, executor=pool)
    assert len(lattice.edges) == n_edges()


def test_an_error_on_an_executor_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(remote, "_take_turn", lambda *args: 1 / 0)
    with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
        fm.closed_itemsets(DATA, min_count=150, executor=pool)


# Callers


def test_calls_from_several_threads():
    thresholds = [120, 150, 200, 120] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(n_edges, thresholds)) == list(map(n_edges, thresholds))


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_call_after_a_fork():
    expected = n_edges()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(n_edges).get(timeout=120) == expected


TRANSVERSALS = """
    import sys, fcamine as fm
    sys.stderr.isatty = lambda: True
    print(len(fm.minimal_transversals([{1, 2}, {3, 4}])), fm.__file__)
"""


def test_two_processes_fill_an_empty_cache_together(tmp_path):
    """Transversals compile quickly, through the same code as all kernels."""
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "stderr": subprocess.PIPE}
    racing = [python(TRANSVERSALS, **options) for _ in range(2)]
    first, second = (process.communicate() for process in racing)
    later = python(TRANSVERSALS, **options).communicate()
    assert [output.split()[0] for output, _ in (first, second, later)] == ["4"] * 3
    assert "compiling" in first[1] + second[1]
    assert "compiling" not in later[1]


def test_an_install_with_nowhere_to_write(tmp_path):
    """A file in the place of each cache folder stops even a superuser."""
    package = tmp_path / "fcamine"
    shutil.copytree(Path(fm.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()
    blocked = str(package / "__pycache__")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    output = python(TRANSVERSALS, cwd=tmp_path, env=env).communicate()[0]
    assert output.split() == ["4", str(package / "__init__.py")]
    assert not list(tmp_path.rglob("*.nbi"))


def test_results_do_not_share_their_header():
    with contextlib.suppress(ValueError):  # pandas 3.1 refuses the write
        fm.closed_itemsets(PAPER, min_count=1).columns.values[0] = "other"
    assert fm.closed_itemsets(PAPER, min_count=1).columns[0] == "support"


def test_the_result_can_be_changed():
    frame = fm.closed_itemsets(PAPER, min_count=1)
    frame.loc[0, ["count", "support"]] = 0
    pd.testing.assert_series_equal(frame["count"] / 5, frame["support"], check_names=False)
