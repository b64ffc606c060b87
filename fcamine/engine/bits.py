"""Bit primitives for kernels: single words, and blocks of words that fill a vector register.

Words are signed 64-bit integers throughout, since Numba turns mixed signs into floats.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model

from fcamine.engine.jit import inline
from fcamine.engine.structs import I64, Int64s, address, typing_rule

BLOCK = 4
"""Words in a block."""
BLOCK_BYTES = 8 * BLOCK

_VECTOR = ir.VectorType(I64, BLOCK)
_I32 = ir.IntType(32)


class _BlockType(types.Type):
    pass


_block = _BlockType("block")


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _BlockType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a kernel function from an LLVM emitter. A parameter of None takes any span."""

    def define(emit: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = cgutils.unpack_tuple(builder, args[0])
            value = emit(context, builder, *values)
            return context.get_dummy_value() if result is types.none else value

        def infer(context: Any, *given: Any) -> Any:
            actual = [kind or other for kind, other in zip(parameters, given, strict=True)]
            return result(types.StarArgTuple.from_types(actual)), lower

        infer.__name__, infer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(infer)

    return define


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _pointer(context: Any, builder: Any, span: Any, index: Any, kind: Any, n_bytes: int) -> Any:
    extent = n_bytes // context.get_abi_sizeof(span.type.elements[0].pointee)
    return builder.bitcast(address(context, builder, span, index, I64(extent)), kind.as_pointer())


@_instruction(types.int64, types.int64)
def popcount(context: Any, builder: Any, word: Any) -> Any:
    """The number of set bits."""
    return builder.ctpop(word)


@_instruction(types.int64, types.int64)
def lowest_bit(context: Any, builder: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not 0."""
    return builder.cttz(word, cgutils.true_bit)


@_instruction(types.int64, types.int64, types.int64)
def shift_right(context: Any, builder: Any, word: Any, places: Any) -> Any:
    """Shift in zeros, where `>>` would copy the sign."""
    return builder.lshr(word, places)


@_instruction(types.int64, types.boolean, types.int64, types.int64)
def select(context: Any, builder: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` without a branch, for conditions that cannot be predicted."""
    chosen = builder.select(condition, yes, no)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@_instruction(types.none, None, types.int64)
def prefetch(context: Any, builder: Any, span: Any, index: Any) -> None:
    """Start loading `span[index]` into the cache. Any index is safe."""
    pointer = builder.gep(builder.extract_value(span, 0), [index])
    pointer = builder.bitcast(pointer, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


@_instruction(types.int64, None, types.int64)
def load_int32(context: Any, builder: Any, span: Any, index: Any) -> Any:
    """The four bytes from `span[index]` on."""
    pointer = _pointer(context, builder, span, index, _I32, 4)
    return builder.zext(builder.load(pointer, align=1), I64)


@_instruction(types.none, None, types.int64, types.int32)
def store_int32(context: Any, builder: Any, span: Any, index: Any, value: Any) -> None:
    """Write four bytes from `span[index]` on."""
    builder.store(value, _pointer(context, builder, span, index, _I32, 4), align=1)


@_instruction(_block, None, types.int64)
def load(context: Any, builder: Any, span: Any, index: Any) -> Any:
    """The block that starts at `span[index]`."""
    return builder.load(_pointer(context, builder, span, index, _VECTOR, BLOCK_BYTES), align=1)


@_instruction(types.none, None, types.int64, _block)
def store(context: Any, builder: Any, span: Any, index: Any, block: Any) -> None:
    """Write a block from `span[index]` on."""
    builder.store(block, _pointer(context, builder, span, index, _VECTOR, BLOCK_BYTES), align=1)


@_instruction(_block, types.int64)
def broadcast(context: Any, builder: Any, word: Any) -> Any:
    """A block of equal words."""
    first = builder.insert_element(_VECTOR(ir.Undefined), word, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, BLOCK)(None))


@_instruction(_block, _block)
def popcounts(context: Any, builder: Any, block: Any) -> Any:
    """The number of set bits in each word."""
    return _call(builder, f"llvm.ctpop.v{BLOCK}i64", _VECTOR, block)


@_instruction(types.int64, _block)
def total(context: Any, builder: Any, block: Any) -> Any:
    """The sum of the words."""
    return _call(builder, f"llvm.vector.reduce.add.v{BLOCK}i64", I64, block)


@_instruction(types.boolean, _block, _block)
def is_subset(context: Any, builder: Any, small: Any, large: Any) -> Any:
    """Whether each bit of the first block is in the second."""
    stray = builder.and_(small, builder.xor(large, _VECTOR([-1] * BLOCK)))
    union = _call(builder, f"llvm.vector.reduce.or.v{BLOCK}i64", I64, stray)
    return builder.icmp_unsigned("==", union, I64(0))


@_instruction(_block, _block, _block)
def equal(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """-1 in each word where the blocks agree, and 0 elsewhere."""
    return builder.sext(builder.icmp_signed("==", left, right), _VECTOR)


@_instruction(_block, _block, _block)
def less(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """-1 in each word where the first block is smaller, and 0 elsewhere."""
    return builder.sext(builder.icmp_signed("<", left, right), _VECTOR)


@_instruction(types.int64, _block)
def sign_bits(context: Any, builder: Any, block: Any) -> Any:
    """Bit `i` tells whether word `i` is negative."""
    signs = builder.icmp_signed("<", block, _VECTOR(None))
    return builder.zext(builder.bitcast(signs, ir.IntType(BLOCK)), I64)


@_instruction(types.boolean, None, types.int64, types.int64)
def claim(context: Any, builder: Any, words: Any, index: Any, value: Any) -> Any:
    """Set `words[index]` if it is 0, atomically. Returns whether it was."""
    pointer = address(context, builder, words, index)
    return builder.extract_value(builder.cmpxchg(pointer, I64(0), value, "seq_cst"), 1)


def _define_operator(function: Any, instruction: str) -> None:
    typing_rule(function)(lambda *args: _block(*args) if args == (_block, _block) else None)
    lower_builtin(function, _BlockType, _BlockType)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args)
    )


for _function, _name in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define_operator(_function, _name)


@inline
def whole_blocks(n_words: int) -> int:
    """Round a number of words up to whole blocks."""
    return (n_words + BLOCK - 1) & -BLOCK


@inline
def mix(word: int) -> int:
    """Scatter a word over all 64 bits, one-to-one (the finaliser of SplitMix64)."""
    word = (word ^ shift_right(word, 30)) * -4658895280553007687
    word = (word ^ shift_right(word, 27)) * -7723592293110705685
    return word ^ shift_right(word, 31)


@inline
def fill(words: Int64s, value: int) -> None:
    for i in range(len(words)):
        words[i] = value
