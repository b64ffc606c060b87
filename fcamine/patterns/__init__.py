"""Closed patterns other than itemsets."""

from fcamine.data.files.fasta import read_fasta
from fcamine.patterns.motifs import closed_motifs, motif_occurrences

__all__ = ["closed_motifs", "motif_occurrences", "read_fasta"]
