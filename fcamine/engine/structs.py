"""The state that Python and the kernels share: spans of numbers, and structs of named fields.

Inside a kernel an array is a *span*, a bare pointer and a length. It can be indexed, sliced and
measured with `len`, and nothing else: no negative indices, no clipping of slices, no allocation.
That keeps reference counts and wraparound out of inner loops, and compiles several times faster
than Numba's own arrays. `NUMBA_BOUNDSCHECK=1` checks every access.
"""

from __future__ import annotations

import ctypes
import operator
import struct
import typing
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float64]
Int32 = typing.Annotated[int, np.int32]

GAP = 128
"""Unused bytes after a small piece of state, lest two threads' pieces share a cache line."""
_HUGE_PAGE = 1 << 21
_NO_BYTES = ctypes.c_char * 0
_put_span = struct.Struct("2q").pack_into
S = TypeVar("S", bound="Struct")


class Struct:
    """Named fields that Python and kernels both read and write, passed as one pointer.

    A subclass annotates its fields as `int`, `Int32`, `float`, `bool`, an array, a `Table` or
    another struct. They start at zero. Python keeps alive whatever it assigns, and reads back that
    same object: it does not see a kernel's assignment to an array or struct field.
    """

    _fields: ClassVar[dict[str, types.Type]]
    _spans: ClassVar[dict[str, tuple[np.dtype[Any], int]]]
    """The type of each array field's elements, and the field's offset."""
    _c_type: ClassVar[Any]
    _dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls, include_extras=True)
        cls._fields = {name: numba_type(hints[name]) for name in cls.__annotations__}
        members = [(name, _c_type(kind)) for name, kind in cls._fields.items()]
        cls._dtype = np.dtype(type(cls.__name__, (ctypes.Structure,), {"_fields_": members}))
        members.append(("_gap", ctypes.c_char * GAP))
        cls._c_type = type(cls.__name__, (ctypes.Structure,), {"_fields_": members})
        cls._spans = {}
        for name, kind in cls._fields.items():
            if isinstance(kind, SpanType):
                cls._spans[name] = kind.dtype, getattr(cls._c_type, name).offset
            elif not isinstance(kind, StructType):
                setattr(cls, name, property(operator.attrgetter(f"_memory.{name}")))

    def __init__(self, **values: Any) -> None:
        self.__dict__["_memory"] = memory = self._c_type()
        self.__dict__["_address"] = ctypes.addressof(memory)
        self._assign(values)

    def _assign(self, values: dict[str, Any]) -> None:
        held, spans, memory = self.__dict__, self._spans, self.__dict__["_memory"]
        for name, value in values.items():
            if name in spans:
                dtype, offset = spans[name]
                if value.dtype is not dtype and value.dtype != dtype:
                    raise TypeError(f"{name} must be an array of {dtype}, not of {value.dtype}")
                plain = value.view(np.uint8) if dtype.names else value  # records are slow to export
                _put_span(memory, offset, _start(plain), value.size)
                held[name] = value
            elif name not in self._fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            elif isinstance(value, Struct):
                setattr(memory, name, value.__dict__["_address"])
                held[name] = value
            else:
                setattr(memory, name, value)

    def allot(self, **sizes: int) -> None:
        """Give memory, all in one piece, to arrays of numbers that only kernels use."""
        self.__dict__["_allotted"] = words = np.empty(sum(sizes.values()) + GAP // 4, np.int64)
        memory, start = self.__dict__["_memory"], _start(words) + GAP
        for name, size in sizes.items():
            _put_span(memory, self._spans[name][1], start, size)
            start += 8 * size

    if not typing.TYPE_CHECKING:

        def __setattr__(self, name: str, value: Any) -> None:
            self._assign({name: value})

    def __reduce__(self) -> tuple[Any, ...]:
        values = {name: getattr(self, name) for name in self._fields if hasattr(self, name)}
        return _restore, (type(self), values)


def _restore(cls: type[S], values: dict[str, Any]) -> S:
    return cls(**values)


class Table(Generic[S]):
    """The annotation of an array of structs. In Python it is the record array from `table`."""

    __getitem__: Callable[..., Any]
    __setitem__: Callable[..., None]
    __len__: Callable[..., int]


def table(cls: type[Struct], shape: Any, allocate: Callable[..., Any] = np.empty) -> Any:
    """Allocate an array of structs."""
    return allocate(shape, cls._dtype)


def record(row: Struct) -> Any:
    """The struct as a row for a table. It must be kept alive for as long as that row is used."""
    return np.frombuffer(row.__dict__["_memory"], row._dtype, 1)[0]


def blank(size: int, dtype: Any = np.int64, allocate: Callable[..., Any] = np.empty) -> Any:
    """As `allocate`, but a large array lies wholly on huge pages, which fault far more cheaply."""
    if size < _HUGE_PAGE // 4 or (n_bytes := int(size) * np.dtype(dtype).itemsize) < 2 * _HUGE_PAGE:
        return allocate(size, dtype)
    memory = allocate(n_bytes + 2 * _HUGE_PAGE, np.uint8)
    start = -_start(memory) % _HUGE_PAGE
    return memory[start : start + n_bytes].view(dtype)


def aligned(array: NDArray[Any]) -> Any:
    """The rest of an array, from the first cache line on that starts in it."""
    return array[-_start(array) % 64 // array.itemsize :]


class SpanType(types.Type):
    def __init__(self, element: types.Type) -> None:
        self.element = element
        self.dtype = (
            element.cls._dtype if isinstance(element, StructType) else np.dtype(element.name)
        )
        super().__init__(f"span[{element}]")


class StructType(types.Type):
    def __init__(self, cls: type[Struct]) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__name__}")


def numba_type(hint: Any) -> types.Type:
    """Translate the annotation of a field or of a kernel's argument."""
    scalars = {int: types.int64, float: types.float64, bool: types.boolean, Int32: types.int32}
    if hint in scalars:
        return scalars[hint]
    if typing.get_origin(hint) is Table:
        return SpanType(StructType(typing.get_args(hint)[0]))
    for array, dtype in (Bytes, "u1"), (Int32s, "i4"), (Int64s, "i8"), (Floats, "f8"):
        if hint == array:
            return SpanType(from_dtype(np.dtype(dtype)))
    return StructType(hint)


def _c_type(kind: types.Type) -> Any:
    if isinstance(kind, SpanType):
        return ctypes.c_int64 * 2
    if isinstance(kind, StructType):
        return ctypes.c_int64
    return np.ctypeslib.as_ctypes_type(np.dtype(kind.name))


def _start(array: Any) -> int:
    """The address of a contiguous array."""
    try:  # three times quicker than `array.ctypes`, but it needs a writeable array
        return ctypes.addressof(_NO_BYTES.from_buffer(array))
    except TypeError:
        if not array.flags.c_contiguous:
            raise
        return array.ctypes.data
