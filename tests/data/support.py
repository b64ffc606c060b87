from itertools import pairwise


def baskets_of(transactions):
    """The rows as sets of labels, after checking that no row repeats a code."""
    labels, codes = transactions.labels, transactions.codes
    rows = [labels[codes[start:end]].tolist() for start, end in pairwise(transactions.offsets)]
    assert all(len(set(row)) == len(row) for row in rows)
    return [set(row) for row in rows]
