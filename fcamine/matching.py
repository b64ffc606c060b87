"""Which transactions hold given itemsets, where the two number their items differently."""

from __future__ import annotations

import numpy as np

from fcamine.bridge import all_rows, codes_of
from fcamine.data import Transactions
from fcamine.engine.database import n_held
from fcamine.engine.matching import holders
from fcamine.engine.run import Resources, Run
from fcamine.engine.sets import make_sets
from fcamine.frames import ItemsetArray

_ADVICE = "Use fewer itemsets, take the rows in batches, or raise max_memory."


def rows_holding(
    transactions: Transactions, itemsets: ItemsetArray, resources: Resources
) -> tuple[np.ndarray, np.ndarray]:
    """`starts` and `rows`: itemset s is in the rows `rows[starts[s]:starts[s + 1]]`, ascending."""
    offsets, codes, labels = itemsets.to_csr()
    kept = codes_of(transactions.labels, labels.tolist())
    # An item that the transactions lack gets a number that no row holds.
    absent = kept < 0
    n_absent = int(np.count_nonzero(absent))
    kept[absent] = len(transactions.labels) + np.arange(n_absent)
    rows = all_rows(transactions)
    rows = rows._replace(counts=np.pad(rows.counts, (0, n_absent)))
    with Run(resources, "matches", _ADVICE) as run:
        return holders(rows, kept, make_sets(offsets, codes, len(labels)), run)


def row_lengths(transactions: Transactions, labels: np.ndarray) -> np.ndarray:
    """How many of these items each row holds, or -1 for a row without weight."""
    rows = all_rows(transactions)
    lengths = n_held(rows, codes_of(transactions.labels, labels.tolist()))
    lengths[rows.weights == 0] = -1
    return lengths
