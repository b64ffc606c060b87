"""Fisher's exact test, one-sided: the upper tail of the hypergeometric distribution.

One term is computed from Stirling's series and deviances, which stays accurate for any number of
transactions (Loader, "Fast and accurate computation of binomial probabilities", 2000). The other
terms follow by their ratios, away from the mean, until they no longer add anything.
"""

from __future__ import annotations

import math

import numpy as np

from fcamine.engine.jit import helper, kernel
from fcamine.engine.structs import Floats

_SERIES_FROM = 32
_SMALL_REMAINDERS = np.array(
    [0.0, *(math.lgamma(k + 1) - k * math.log(k) + k for k in range(1, _SERIES_FROM))]
)


def p_values(both: Floats, antecedent: Floats, consequent: Floats, n: float) -> Floats:
    """The chance of a count of `both` or more, were antecedent and consequent independent."""
    result = np.empty(len(both))
    _upper_tails(both, antecedent, consequent, n, _SMALL_REMAINDERS, result)
    return result


@helper
def _remainder(k: float, small: Floats) -> float:
    """log(k!) - k log(k) + k."""
    if k < _SERIES_FROM:
        return small[int(k)]
    square = k * k
    return 0.5 * math.log(2 * math.pi * k) + (1 / 12 - (1 / 360 - 1 / 1260 / square) / square) / k


@helper
def _cell(observed: float, expected: float, small: Floats) -> float:
    if observed == 0:
        return expected
    excess = observed - expected
    return observed * math.log1p(excess / expected) - excess + _remainder(observed, small)


@helper
def _tail(k: float, a: float, b: float, n: float, small: Floats) -> float:
    """The chance that sets of `a` and `b` rows share `k` or more, for a `k` above the mean."""
    margins = _remainder(a, small) + _remainder(n - a, small)
    margins += _remainder(b, small) + _remainder(n - b, small) - _remainder(n, small)
    cells = _cell(k, a * b / n, small) + _cell(n - a - b + k, (n - a) * (n - b) / n, small)
    cells += _cell(a - k, a * (n - b) / n, small) + _cell(b - k, (n - a) * b / n, small)
    term = total = 1.0
    while term > 1e-17 * total:
        term *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
        total += term
        k += 1
    return total * math.exp(margins - cells)


@kernel
def _upper_tails(
    both: Floats, antecedent: Floats, consequent: Floats, n: float, small: Floats, result: Floats
) -> None:
    for i in range(len(both)):
        k, a, b = both[i], antecedent[i], consequent[i]
        if k <= 0 or k <= a + b - n:
            result[i] = 1.0
        elif k * n > a * b:
            result[i] = _tail(k, a, b, n, small)
        else:  # fewer than k inside the consequent is more than a - k outside it
            result[i] = 1.0 - _tail(a - k + 1, a, n - b, n, small)
