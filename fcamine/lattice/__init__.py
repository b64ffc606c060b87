"""The lattice of frequent closed itemsets, decorated with their generators."""

from fcamine.lattice.build import concept_lattice, iceberg_lattice
from fcamine.lattice.lattice import Lattice

__all__ = ["Lattice", "concept_lattice", "iceberg_lattice"]
