"""The JIT policy: how kernels are compiled, cached and called.

A `@kernel` is called from Python and runs without the GIL. An `@inline` or `@helper` function is
called from kernels only. Each is compiled on first use, for the one signature that its annotations
give (see `structs`), so a literal or a read-only array never compiles a second copy. Python owns
all memory: a kernel whose buffer is full, or whose work budget is spent, returns and is resumed.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import hashlib
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from numba import config
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys

import fcamine.engine.lowering  # noqa: F401 (teaches Numba the engine's types)
from fcamine.engine.progress import announce_compilation
from fcamine.engine.structs import numba_type

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    # Kernels need none of these, and compile sooner without.
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


def _signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = typing.get_type_hints(function, include_extras=True)
    return tuple(numba_type(hint) for name, hint in hints.items() if name != "return")


@functools.cache
def _build_stamp() -> str:
    """A digest of what the machine code depends on: all kernel sources, and the target."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    target = cpu_target.target_context.codegen().magic_tuple(), bool(config.BOUNDSCHECK)
    return hashlib.sha256(repr((sources, target)).encode()).hexdigest()[:16]


class _Cache(FunctionCache):
    """Numba's disk cache, which by itself would miss an edit to a helper in another file.

    The stamp is part of the file names, so processes that race to fill the cache write equal files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.{_build_stamp()}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, _build_stamp())

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return _build_stamp()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole NumPy and SciPy support, which loading does not need.
        rtsys.initialize(context)
        loaded = None
        with contextlib.suppress(OSError):
            loaded = self._load_overload(signature, context)
        if loaded is None:
            announce_compilation()
        return loaded

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, data)


class _LinkOnlyLibrary(JITCodeLibrary):
    """A helper's code, left for the calling kernel to optimise and turn into machine code.

    Numba would do both for each helper, and again at every level of callers above it.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(Compiler):
    def define_pipelines(self) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()


class _Helper(CPUDispatcher):
    def get_call_template(self, args: Any, keywords: Any) -> Any:
        if not self.overloads:
            self.compile(_signature(self.py_func))
            self.disable_compile()
        return super().get_call_template(args, keywords)

    def add_overload(self, compiled: Any) -> None:
        # With no machine code there is no entry point, so any unique object names the overload.
        compiled = compiled._replace(entry_point=compiled.library)
        self.overloads[tuple(compiled.signature.args)] = compiled
        self.targetctx.insert_user_function(compiled.library, compiled.fndesc, [compiled.library])


def helper(function: F, *, forceinline: bool = False) -> F:
    """Make `function` callable from kernels."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    return _Helper(function, targetoptions=options, pipeline_class=_HelperCompiler)


def inline(function: F) -> F:
    """Make `function` callable from kernels, at no cost for the call."""
    return helper(function, forceinline=True)


@contextlib.contextmanager
def _without_collector() -> Iterator[None]:
    """Compiling makes millions of objects, and searching them for cycles takes much of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kernel(function: F) -> F:
    """Make `function` a cached, GIL-free entry point that takes positional arguments."""

    @global_compiler_lock
    @functools.cache
    @_without_collector()
    def load() -> tuple[Any, ...]:
        dispatcher = CPUDispatcher(function, targetoptions=_OPTIONS | {"nogil": True})
        with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
            dispatcher._cache = _Cache(function)
        return dispatcher.compile(_signature(function)), dispatcher

    loaded = functools.cache(load)  # skips the lock once the kernel is there

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return loaded()[0](*args)

    return typing.cast(F, call)
