"""The options that choose rules, checked before any mining starts."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fcamine.options import choice, item_list, whole_number
from fcamine.rules.metrics import EXTRA_METRICS, STANDARD_METRICS

BASES = (
    "mnr",
    "reduced-mnr",
    "generic",
    "informative",
    "reduced-informative",
    "luxenburger",
    "representative",
    "all",
)


@dataclass(kw_only=True)
class RuleOptions:
    """The rule options of `association_rules`. Bad values raise at once."""

    min_confidence: float = 0.8
    basis: str = "mnr"
    targets: Iterable[Hashable] | None = None
    min_lift: float | None = None
    min_improvement: float | None = None
    max_antecedent_length: int | None = None
    allow_empty_antecedent: bool = False
    metrics: Iterable[str] | str | None = None

    def __post_init__(self) -> None:
        self.min_confidence = _number("min_confidence", self.min_confidence, 1)
        if self.min_lift is not None:
            self.min_lift = _number("min_lift", self.min_lift, math.inf)
        if self.min_improvement is not None:
            self.min_improvement = _number("min_improvement", self.min_improvement, 1)
        if self.max_antecedent_length is not None:
            length = self.max_antecedent_length
            self.max_antecedent_length = whole_number("max_antecedent_length", length, 1)
        if not isinstance(self.allow_empty_antecedent, bool | np.bool_):
            given = self.allow_empty_antecedent
            raise TypeError(f"allow_empty_antecedent must be True or False, not {given!r}.")
        choice("basis", self.basis, BASES)
        if self.targets is not None:
            if self.basis != "mnr":
                raise ValueError(f"targets takes the place of a basis: drop basis={self.basis!r}.")
            self.targets = _targets(self.targets)
        self.metrics = metric_names(self.metrics)


def metric_names(metrics: Iterable[str] | str | None) -> tuple[str, ...]:
    """The columns that `metrics` adds to the standard ones."""
    if metrics is None:
        return ()
    if isinstance(metrics, str):
        metrics = EXTRA_METRICS if metrics == "all" else [metrics]
    if not isinstance(metrics, Iterable):
        raise TypeError(f"metrics must be a list of names or 'all', not {metrics!r}.")
    names = list(metrics)
    for name in names:
        if name not in (*EXTRA_METRICS, *STANDARD_METRICS):
            raise ValueError(
                f"There is no metric {name!r}. Use metrics='all', or a list from "
                f"{', '.join(map(repr, EXTRA_METRICS))}."
            )
    return tuple(name for name in dict.fromkeys(names) if name in EXTRA_METRICS)


def _number(name: str, value: Any, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not 0 <= float(value) <= most:
        allowed = "a fraction from 0 to 1, such as 0.8 for 80%" if most == 1 else "0 or more"
        raise ValueError(f"{name} must be {allowed}, not {value}.")
    return float(value)


def _targets(targets: Any) -> list[Hashable]:
    try:
        items = item_list(targets)
    except TypeError:
        raise TypeError(f"targets must be a list of single items, not {targets!r}.") from None
    if not items:
        raise ValueError("targets is empty. Name one item or more, or leave the option out.")
    return items
