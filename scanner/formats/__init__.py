"""Genomes, annotations and reads in; GFF3, BED, TSV and FASTA out."""
