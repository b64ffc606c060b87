"""How Numba represents, types and compiles the spans and structs of `structs`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from fcamine.engine.structs import SpanType, StructType, numba_type

I64 = ir.IntType(64)
_BUFFER = ir.ArrayType(I64, 10)
"""A `Py_buffer`. It starts with the address, the owner, the bytes in all and those of one item."""
_C_CONTIGUOUS = 0x38


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StructType) -> None:
        members = [manager.lookup(field).get_data_type() for field in kind.cls._fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(members).as_pointer())


@register_model(SpanType)
class _SpanModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: SpanType) -> None:
        element = manager.lookup(kind.element).get_data_type()
        pointer = element if isinstance(kind.element, StructType) else element.as_pointer()
        super().__init__(manager, kind, ir.LiteralStructType([pointer, I64]))


def make_span(builder: Any, pointer: Any, size: Any) -> Any:
    span = ir.LiteralStructType([pointer.type, I64])(ir.Undefined)
    return builder.insert_value(builder.insert_value(span, pointer, 0), size, 1)


def address(context: Any, builder: Any, span: Any, index: Any, extent: Any = None) -> Any:
    """The pointer to `extent` elements (by default one) from `span[index]` on."""
    if config.BOUNDSCHECK:
        size = builder.extract_value(span, 1)
        end = builder.add(index, I64(1) if extent is None else extent)
        beyond = builder.icmp_unsigned(">", end, size)
        with builder.if_then(builder.or_(beyond, builder.icmp_unsigned(">", index, end))):
            context.call_conv.return_user_exc(builder, IndexError, ("outside the span",))
    return builder.gep(builder.extract_value(span, 0), [index])


def reinterpreter(hint: Any) -> Callable[[Any], Any]:
    """Make the kernel function that views a span of words as the given kind of array."""
    target = numba_type(hint)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, n_words = (builder.extract_value(args[0], i) for i in range(2))
        size = builder.udiv(builder.mul(n_words, I64(8)), I64(target.dtype.itemsize))
        pointer = builder.bitcast(pointer, context.get_value_type(target).elements[0])
        return make_span(builder, pointer, size)

    return intrinsic(lambda context, words: (target(words), lower))


@unbox(StructType)
def _unbox_struct(kind: StructType, obj: Any, c: Any) -> NativeValue:
    number, start = (
        c.pyapi.object_getattr_string(obj, "_address"),
        cgutils.alloca_once(c.builder, I64),
    )
    is_error = cgutils.is_null(c.builder, number)
    with c.builder.if_then(c.builder.not_(is_error)):
        c.builder.store(c.pyapi.long_as_longlong(number), start)
        c.pyapi.decref(number)
    pointer = c.builder.inttoptr(c.builder.load(start), c.context.get_value_type(kind))
    return NativeValue(pointer, is_error)


@unbox(SpanType)
def _unbox_span(kind: SpanType, obj: Any, c: Any) -> NativeValue:
    """Through Python's buffer protocol. The caller's reference keeps the memory alive.

    Only the width of the elements is checked, which is what keeps a kernel within the array.
    """
    builder, itemsize = c.builder, I64(kind.dtype.itemsize)
    view = cgutils.alloca_once(builder, _BUFFER)
    args = obj, builder.bitcast(view, cgutils.voidptr_t), cgutils.int32_t(_C_CONTIGUOUS)
    getter = ir.FunctionType(cgutils.int32_t, [arg.type for arg in args])
    status = builder.call(
        cgutils.get_or_insert_function(builder.module, getter, "PyObject_GetBuffer"), args
    )
    start, n_bytes, given_size = (
        builder.load(cgutils.gep_inbounds(builder, view, 0, i)) for i in (0, 2, 3)
    )
    is_misfit = builder.icmp_signed("!=", given_size, itemsize)
    with builder.if_then(cgutils.is_null(builder, status)):
        c.pyapi.release_buffer(builder.bitcast(view, c.pyapi.py_buffer_t.as_pointer()))
        with builder.if_then(is_misfit, likely=False):
            c.pyapi.err_set_string("PyExc_TypeError", f"a kernel needs an array of {kind.element}")
    pointer = builder.inttoptr(start, c.context.get_value_type(kind).elements[0])
    span = make_span(builder, pointer, builder.udiv(n_bytes, itemsize))
    return NativeValue(span, builder.or_(cgutils.is_not_null(builder, status), is_misfit))


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> types.Type | None:
        return kind.cls._fields.get(name)


def _field(builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    position = list(kind.cls._fields).index(name)
    return builder.gep(struct, [ir.IntType(32)(0), ir.IntType(32)(position)], inbounds=True)


def tagged(builder: Any, access: Any, region: str = "array") -> Any:
    """Tell LLVM what a load or store touches: arrays, or one field of one kind of struct.

    Without this, each store to an array would force all fields to be read again.
    """
    node = builder.module.add_metadata
    kind = node([region, node(["fcamine"]), I64(0)])
    access.set_metadata("tbaa", node([kind, kind, I64(0)]))
    return access


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    stored = tagged(builder, builder.load(_field(builder, kind, struct, name)), f"{kind}.{name}")
    return context.data_model_manager[kind.cls._fields[name]].from_data(builder, stored)


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    field = kind.cls._fields[name]
    value = context.get_value_as_data(builder, field, context.cast(builder, args[1], given, field))
    tagged(builder, builder.store(value, _field(builder, kind, args[0], name)), f"{kind}.{name}")


def typing_rule(function: Any) -> Callable[[Callable[..., Any]], None]:
    """Register a rule, from argument types to a signature or None, for a builtin or an operator."""

    def register(rule: Callable[..., Any]) -> None:
        methods = {"generic": lambda self, args, keywords: rule(*args)}
        infer_global(function)(type(rule.__name__, (AbstractTemplate,), methods))

    return register


@typing_rule(len)
def _type_len(span: Any) -> Any:
    return types.int64(span) if isinstance(span, SpanType) else None


@typing_rule(operator.getitem)
def _type_getitem(span: Any, index: Any) -> Any:
    if not isinstance(span, SpanType):
        return None
    return span(span, index) if index == types.slice2_type else span.element(span, types.int64)


@typing_rule(operator.setitem)
def _type_setitem(span: Any, index: Any, value: Any) -> Any:
    return types.none(span, types.int64, span.element) if isinstance(span, SpanType) else None


@lower_builtin(len, SpanType)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, SpanType, types.int64)
def _getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pointer = address(context, builder, *args)
    is_struct = isinstance(signature.return_type, StructType)
    return pointer if is_struct else tagged(builder, builder.load(pointer))


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span, bounds = args[0], context.make_helper(builder, signature.args[1], args[1])
    is_open = builder.icmp_signed("==", bounds.stop, I64(2**63 - 1))
    stop = builder.select(is_open, builder.extract_value(span, 1), bounds.stop)
    size = builder.sub(stop, bounds.start)
    return make_span(builder, address(context, builder, span, bounds.start, size), size)


@lower_builtin(operator.setitem, SpanType, types.int64, types.Number)
def _setitem(context: Any, builder: Any, signature: Any, args: Any) -> None:
    tagged(builder, builder.store(args[2], address(context, builder, args[0], args[1])))


@lower_builtin(operator.setitem, SpanType, types.int64, StructType)
def _copy_struct(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(builder.load(args[2]), address(context, builder, args[0], args[1]))
