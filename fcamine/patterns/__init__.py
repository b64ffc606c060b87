"""Closed patterns other than itemsets."""

from fcamine.data.files.fasta import read_fasta
from fcamine.patterns.geographs import closed_geographs
from fcamine.patterns.meets import closed_patterns
from fcamine.patterns.motifs import closed_motifs, motif_occurrences

__all__ = [
    "closed_geographs",
    "closed_motifs",
    "closed_patterns",
    "motif_occurrences",
    "read_fasta",
]
