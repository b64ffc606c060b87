"""The order of rules by descending confidence, found by sorting plain integers.

The bits of a positive float rise with its value. With the low bits dropped and the row number put
in their place, one vectorised `sort` does the work of a stable `argsort`, several times faster.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.structs import Floats, Int64s

_ONE = np.float64(1).view(np.int64)
_MANTISSA_BITS = 52


def by_confidence(confidences: Floats, n: int) -> Int64s:
    """The stable order of fractions in (0, 1] with denominators up to `n`. Spoils the argument."""
    keys = confidences.view(np.int64)
    np.subtract(_ONE, keys, out=keys)
    # Two such fractions that differ do so by 1 / n ** 2 or more, which the remaining bits show.
    keys >>= max(0, _MANTISSA_BITS - 2 * n.bit_length())
    row_bits = len(keys).bit_length()
    digit_bits = 63 - row_bits
    order = _by_lowest_digit(keys, row_bits)
    for shift in range(digit_bits, int(keys.max(initial=0)).bit_length(), digit_bits):
        order = order[_by_lowest_digit(keys[order] >> shift, row_bits)]
    return order


def _by_lowest_digit(keys: Int64s, row_bits: int) -> Int64s:
    packed = keys & ((1 << 63 - row_bits) - 1)
    packed <<= row_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed
