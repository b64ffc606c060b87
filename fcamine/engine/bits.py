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
from fcamine.engine.lowering import I64, address, tagged, typing_rule
from fcamine.engine.structs import Int64s

BLOCK = 4
"""Words in a block."""
BLOCK_BYTES = 8 * BLOCK

GOLDEN = -7046029254386353131
"""2**64 over the golden ratio: multiplying by it spreads a word into the high bits."""
LANES = 2 * BLOCK
"""32-bit integers in a block."""

_I32 = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self, name: str, vector: Any) -> None:
        self.vector = vector
        super().__init__(name)


_block = _VectorType("block", ir.VectorType(I64, BLOCK))
_lanes = _VectorType("lanes", ir.VectorType(_I32, LANES))
_VECTOR = _block.vector


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, kind.vector)


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a kernel function from an LLVM emitter. A parameter of None takes any type.

    A `result` of None is the type of the first argument.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = cgutils.unpack_tuple(builder, args[0])
            value = emit(context, builder, *values)
            return context.get_dummy_value() if result is types.none else value

        def infer(context: Any, *given: Any) -> Any:
            actual = [kind or other for kind, other in zip(parameters, given, strict=True)]
            return (result or actual[0])(types.StarArgTuple.from_types(actual)), generate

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
    return builder.zext(tagged(builder, builder.load(pointer, align=1)), I64)


@_instruction(types.none, None, types.int64, types.int32)
def store_int32(context: Any, builder: Any, span: Any, index: Any, value: Any) -> None:
    """Write four bytes from `span[index]` on."""
    pointer = _pointer(context, builder, span, index, _I32, 4)
    tagged(builder, builder.store(value, pointer, align=1))


@_instruction(types.none, None, types.int64, types.int64)
def store_int64(context: Any, builder: Any, span: Any, index: Any, value: Any) -> None:
    """Write eight bytes from `span[index]` on."""
    pointer = _pointer(context, builder, span, index, I64, 8)
    tagged(builder, builder.store(value, pointer, align=1))


@_instruction(_block, None, types.int64)
def load(context: Any, builder: Any, span: Any, index: Any) -> Any:
    """The block that starts at `span[index]`."""
    pointer = _pointer(context, builder, span, index, _VECTOR, BLOCK_BYTES)
    return tagged(builder, builder.load(pointer, align=1))


@_instruction(_lanes, None, types.int64)
def load_lanes(context: Any, builder: Any, span: Any, index: Any) -> Any:
    """The block that starts at `span[index]`, as 32-bit integers."""
    pointer = _pointer(context, builder, span, index, _lanes.vector, BLOCK_BYTES)
    return tagged(builder, builder.load(pointer, align=1))


@_instruction(types.none, None, types.int64, None)
def store(context: Any, builder: Any, span: Any, index: Any, block: Any) -> None:
    """Write a block from `span[index]` on."""
    pointer = _pointer(context, builder, span, index, block.type, BLOCK_BYTES)
    tagged(builder, builder.store(block, pointer, align=1))


def _repeat(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))


@_instruction(_block, types.int64)
def broadcast(context: Any, builder: Any, word: Any) -> Any:
    """A block of equal words."""
    return _repeat(builder, word, _VECTOR)


@_instruction(_lanes, types.int32)
def broadcast_lanes(context: Any, builder: Any, value: Any) -> Any:
    """A block of equal 32-bit integers."""
    return _repeat(builder, value, _lanes.vector)


@_instruction(_lanes, types.int32)
def lanes_from(context: Any, builder: Any, first: Any) -> Any:
    """A block of consecutive 32-bit integers."""
    return builder.add(_repeat(builder, first, _lanes.vector), _lanes.vector(list(range(LANES))))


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


@_instruction(None, None, None)
def equal(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """-1 in each place where the blocks agree, and 0 elsewhere."""
    return builder.sext(builder.icmp_signed("==", left, right), left.type)


@_instruction(None, None, None)
def less(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """-1 in each place where the first block is smaller, and 0 elsewhere."""
    return builder.sext(builder.icmp_signed("<", left, right), left.type)


@_instruction(types.int64, None)
def sign_bits(context: Any, builder: Any, block: Any) -> Any:
    """Bit `i` tells whether place `i` is negative."""
    signs = builder.icmp_signed("<", block, block.type(None))
    return builder.zext(builder.bitcast(signs, ir.IntType(block.type.count)), I64)


def _lower(builder: Any, left: Any, right: Any) -> Any:
    return _call(builder, f"llvm.umin.v{LANES}i32", left.type, left, right)


@_instruction(_lanes, _lanes, _lanes)
def lower(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """The smaller integer in each place. This and the next two read them as unsigned."""
    return _lower(builder, left, right)


@_instruction(types.int64, _lanes)
def least(context: Any, builder: Any, block: Any) -> Any:
    """The smallest integer."""
    return builder.zext(_call(builder, f"llvm.vector.reduce.umin.v{LANES}i32", _I32, block), I64)


@_instruction(_lanes, *[_lanes] * LANES)
def least_of_each(context: Any, builder: Any, *blocks: Any) -> Any:
    """The smallest integer of each block, in half the steps that they would take one by one."""
    evens, low_halves = [0, 2, 8, 10, 4, 6, 12, 14], [0, 1, 2, 3, 8, 9, 10, 11]
    for places, gap in (evens, 1), (evens, 1), (low_halves, 4):
        picks = _lanes.vector(places), _lanes.vector([place + gap for place in places])
        blocks = tuple(
            _lower(builder, *(builder.shuffle_vector(left, right, pick) for pick in picks))
            for left, right in zip(blocks[::2], blocks[1::2], strict=True)
        )
    return blocks[0]


def _sorter(n: int, *masks: int) -> Any:
    """Batcher's bitonic network, which needs no branch. Each step compares `i` with `i ^ mask`."""

    def sort(context: Any, builder: Any, source: Any, size: Any, target: Any) -> None:
        """Write `n` integers: the first `size` of the source in order, and then filler."""
        row = ir.VectorType(_I32, n)
        given = _pointer(context, builder, source, I64(0), row, 4 * n)
        sizes = _repeat(builder, builder.trunc(size, _I32), row)
        is_present = builder.icmp_signed("<", row(list(range(n))), sizes)
        values = tagged(builder, builder.load(given, align=1))
        values = builder.select(is_present, values, row([2**31 - 1] * n))
        for mask in masks:
            partners = builder.shuffle_vector(values, values, row([i ^ mask for i in range(n)]))
            low = _call(builder, f"llvm.smin.v{n}i32", row, values, partners)
            high = _call(builder, f"llvm.smax.v{n}i32", row, values, partners)
            values = builder.shuffle_vector(
                low, high, row([i + n * (i > i ^ mask) for i in range(n)])
            )
        wanted = _pointer(context, builder, target, I64(0), row, 4 * n)
        tagged(builder, builder.store(values, wanted, align=1))

    return _instruction(types.none, None, types.int64, None)(sort)


sort_block = _sorter(LANES, 1, 3, 1, 7, 2, 1)
sort_two_blocks = _sorter(2 * LANES, 1, 3, 1, 7, 2, 1, 15, 4, 2, 1)


@_instruction(types.boolean, None, types.int64, types.int32, types.int32)
def claim(context: Any, builder: Any, span: Any, index: Any, old: Any, new: Any) -> Any:
    """Replace a 32-bit integer if it still is `old`, atomically. Returns whether it was."""
    pointer = address(context, builder, span, index)
    return builder.extract_value(builder.cmpxchg(pointer, old, new, "seq_cst"), 1)


@_instruction(types.boolean, None, types.int64, types.int64)
def claim_pair(context: Any, builder: Any, span: Any, index: Any, value: Any) -> Any:
    """As `claim`, for eight bytes that are still 0."""
    pointer = _pointer(context, builder, span, index, I64, 8)
    return builder.extract_value(builder.cmpxchg(pointer, I64(0), value, "seq_cst"), 1)


def _define_operator(function: Any, instruction: str) -> None:
    pairs = (_block, _block), (_lanes, _lanes)
    typing_rule(function)(lambda *args: args[0](*args) if args in pairs else None)
    lower_builtin(function, _VectorType, _VectorType)(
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
def fill(words: Int64s, value: int) -> None:
    for i in range(len(words)):
        words[i] = value
