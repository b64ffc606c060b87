"""Counts for public data that other programs have computed."""

import pandas as pd
import pytest

from fcamine.data import read
from fcamine.lattice import iceberg_lattice
from fcamine.rules import association_rules


@pytest.fixture(scope="module")
def mushrooms(data_dir):
    return iceberg_lattice(read(data_dir / "fimi/mushrooms8416.dat.gz"), min_count=2525)


def test_each_basis_of_mushrooms(mushrooms, data_dir):
    table = pd.read_csv(data_dir / "rules.tsv", sep="\t", index_col="min_confidence")
    assert table.shape == (4, 7)
    for (confidence, basis), size in table.stack().items():
        options = {"min_confidence": confidence, "allow_empty_antecedent": basis != "all"}
        assert len(mushrooms.rules(basis=basis, **options)) == size, (confidence, basis)


def test_representative_rules_of_mushrooms(mushrooms):
    options = {"min_confidence": 0.9, "allow_empty_antecedent": True}
    assert len(mushrooms.rules(basis="representative", **options)) == 461


def test_mnr_shrinks_dense_data_but_not_baskets(mushrooms, data_dir):
    assert len(mushrooms.rules(min_confidence=0.9)) == 1490
    groceries = read(data_dir / "fimi/groceries.dat.gz")
    every, basis = (
        association_rules(groceries, 0.005, min_confidence=0.3, basis=b) for b in ("all", "mnr")
    )
    assert len(every) == len(basis) == 487
