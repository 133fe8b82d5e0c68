"""The known genes of the fly example as hits, with their real sequences and structures."""

from Bio import SeqIO

from scanner.folding import fold
from scanner.formats.annotations import read_annotation
from scanner.hits import Arm, Cutoffs, Evidence, Hit, Scan


def example_scan(fasta, bed):
    """Each hairpin runs from cut to cut, so its arms are its first and last 22 bases."""
    record = SeqIO.read(fasta, "fasta")
    hits = []
    for rank, gene in enumerate(read_annotation(bed).loci, 1):
        piece = record.seq[gene.start : gene.end].upper()
        spans = [(gene.start, gene.start + 22), (gene.end - 22, gene.end)]
        if gene.strand == "-":
            piece, spans = piece.reverse_complement(), spans[::-1]
        hairpin = fold(str(piece))
        hits.append(
            Hit(
                *(gene.name, rank, gene.seqid, gene.start, gene.end, gene.strand),
                score=round(1 - rank / 100, 2),
                mfe=hairpin.mfe,
                sequence=str(piece),
                structure=hairpin.structure,
                copies=1.0,
                family=None,
                arms=(Arm("5p", *spans[0]), Arm("3p", *spans[1])),
                guide="3p",
                evidence=Evidence(hairpin=0.0, family=0.0, repeat=0.0, cluster=0.0),
            )
        )
    lengths = {record.id: len(record)}
    return Scan(tuple(hits), "1", "mirscan", "animal", len(record), lengths, Cutoffs(0.0), 0.5, ())
