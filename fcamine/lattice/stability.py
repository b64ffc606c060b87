"""Bounds on intensional stability.

Buzmakov, Kuznetsov and Napoli, "Scalable estimates of concept stability", 2014. A random subset of
a concept's rows has another intent just when it lies within the rows of a child. For a child that
loses d rows the chance is 2 ** -d. The chance for any child lies between their maximum and sum.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from fcamine.engine.lattice.losses import EdgeLosses, edge_losses, half_to_the, least_losses
from fcamine.engine.structs import Floats, Int64s
from fcamine.lattice.questions import Questions, needs_rows

_EXACT_COUNT = 52
"""Up to this count, every chance is a float without rounding."""


def stability_frame(questions: Questions) -> pd.DataFrame:
    iceberg = questions.iceberg
    if questions.data is None and iceberg.min_count > 1:
        raise needs_rows("Infrequent extensions count too, so stability")
    concepts, up, n_items = iceberg.concepts, iceberg.up, int(questions.allowed.sum())
    counts, n_absent = concepts.counts, n_items - np.diff(concepts.sets.offsets)
    with iceberg.run("stabilities") as run:
        losses = edge_losses(concepts, up, run)
        delta = losses.least
        if iceberg.min_count > 1:  # else an infrequent extension loses all
            childless = np.flatnonzero(losses.n_added == 0)
            delta[childless] = least_losses(
                questions.context, questions.item_codes, concepts, childless, iceberg.min_count, run
            )
    risks = losses.risks + _hidden_risks(counts, delta, n_absent, losses, iceberg.min_count)
    rounded_down = np.nextafter(1 - risks * (1 + (n_items + 2) * np.finfo(float).eps), 0)
    lower = np.maximum(np.where(counts > _EXACT_COUNT, rounded_down, 1 - risks), 0)
    upper = 1 - half_to_the(delta)
    lower[n_absent == 0] = upper[n_absent == 0] = 1
    return pd.DataFrame({"delta": delta, "lower": lower, "upper": upper}, copy=False)


def _hidden_risks(
    counts: Int64s, delta: Int64s, n_absent: Int64s, losses: EdgeLosses, min_count: int
) -> Floats:
    """A bound for the infrequent children, each of which needs an item that no other child adds.

    A child without rows can only be the bottom concept, and is then the only one.
    """
    most_kept = np.minimum(counts - delta, min_count - 1)
    n_hidden = np.where(most_kept > 0, n_absent - losses.n_added, losses.n_added == 0)
    return n_hidden * half_to_the(counts - most_kept)
