"""Made-up small-RNA libraries, and every format that one may come in.

inserts = simulate(genome, [Arm(1200, 1222, "-", 500)], background=200)
write_fastq(tmp_path / "raw.fastq.gz", raw_reads(inserts, KITS["truseq"]))
write_collapsed(tmp_path / "collapsed.fa", inserts)
"""

import random
from collections import Counter
from typing import NamedTuple

import pysam
from xopen import xopen

_SEQUENCER = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG"
_TRUSEQ = "TGGAATTCTCGGGTGCCAAGGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG"


class Arm(NamedTuple):
    start: int  # 0-based and half-open
    end: int
    strand: str
    reads: int


class Kit(NamedTuple):
    adapter: str
    random_bases: int = 0  # at each end of the insert
    umi: int = 0  # bases after the adapter, before the sequencer's own


KITS = {
    "truseq": Kit(_TRUSEQ),
    "nextflex": Kit(_TRUSEQ, random_bases=4),
    "nebnext": Kit(_SEQUENCER),
    "qiaseq": Kit("AACTGTAGGCACCATCAAT", umi=12),
    "illumina_1": Kit("TCGTATGCCGTCTTCTGCTTG"),
    "illumina_1.5": Kit("ATCTCGTATGCCGTCTTCTGCTTG"),
    "unknown": Kit("CAGTTCGGACTTAGCCGATAGGCTAAC"),
    "unknown_with_umi": Kit("GTCCGATTAGCAGGTCTAC", umi=10),
    "barcoded": Kit("GCATC" + _TRUSEQ),
}

COUNT_FORMS = {
    "mirdeep2": "seq_{number}_x{count}",
    "fastx": "{number}-{count}",
    "usearch": "Uniq{number};size={count};",
    "vsearch": "Uniq{number};size={count}",
    "srnabench": "{number}#{count}",
    "workbench": "{sequence}({count})",
    "shortstack": "lib_Cd{number}_{count}",
    "second_word": "t{number:07} {count}",
}


def reverse_complement(sequence):
    return sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def random_dna(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def simulate(genome, arms, *, tailing=0.2, wobble=0.03, background=0, seed=0):
    """How many reads have each insert.

    `tailing` is the share of an arm's reads whose 3' end is trimmed, longer or tailed, and `wobble`
    the share whose 5' end is off by one. `background` reads of 18 to 32 nt come from anywhere.
    """
    rng = random.Random(seed)
    forward = genome.upper().replace("U", "T")
    strands = {"+": forward, "-": reverse_complement(forward)}
    inserts = Counter()
    for start, end, strand, reads in arms:
        if strand == "-":
            start, end = len(genome) - end, len(genome) - start
        for _ in range(reads):
            shift = rng.choice([-1, 1]) if rng.random() < wobble else 0
            change, tail = 0, ""
            if rng.random() < tailing:
                change, tail = rng.choice([(-2, ""), (-1, ""), (1, ""), (0, "T"), (0, "A")])
            inserts[strands[strand][max(start + shift, 0) : end + change] + tail] += 1
    for _ in range(background):
        length = rng.randint(18, 32)
        start = rng.randrange(len(genome) - length + 1)
        inserts[strands[rng.choice("+-")][start : start + length]] += 1
    return inserts


def trimmed_reads(inserts, seed=0):
    reads = list(inserts.elements())
    random.Random(seed).shuffle(reads)
    return reads


def raw_reads(inserts, kit, length=75, seed=0):
    """As the sequencer gives them. An empty insert is an adapter dimer."""
    rng = random.Random(seed)

    def read(insert):
        before, after = (random_dna(rng, kit.random_bases) for _ in range(2))
        behind = random_dna(rng, kit.umi) + _SEQUENCER if kit.umi else ""
        return (before + insert + after + kit.adapter + behind).ljust(length, "A")[:length]

    return [read(insert) for insert in trimmed_reads(inserts, seed)]


def numbered(reads, name="read{number}"):
    """Pairs of name and sequence, one a read."""
    return [(name.format(number=number), read) for number, read in enumerate(reads, 1)]


def collapsed(inserts, form="mirdeep2"):
    """Pairs of name and sequence, the commonest first."""
    return [
        (COUNT_FORMS[form].format(number=number, count=count, sequence=sequence), sequence)
        for number, (sequence, count) in enumerate(Counter(inserts).most_common(), 1)
    ]


def write_text(path, text):
    """Compressed as the name says."""
    with xopen(path, "wb", threads=0) as file:
        file.write(text.encode())
    return path


def write_fastq(path, reads, name="read{number}"):
    records = numbered(reads, name)
    return write_text(path, "".join(f"@{n}\n{read}\n+\n{'I' * len(read)}\n" for n, read in records))


def write_fasta(path, records):
    return write_text(path, "".join(f">{name}\n{sequence}\n" for name, sequence in records))


def write_collapsed(path, inserts, form="mirdeep2"):
    return write_fasta(path, collapsed(inserts, form))


def write_alignments(path, records, genome="", *, sort=False, secondary=False, shares=None):
    """SAM or BAM, as the name says, with a record for each exact place of a read in the genome.

    `secondary` flags all places but the first, and leaves out their bases. With `shares`, which
    counts each sequence's reads, the places divide them in `XW:i`.
    """
    genome, rows, known = genome.upper(), [], {}
    for name, read in records:
        if read not in known:
            known[read] = list(_places(genome, read)) or [(4, -1, read)]
        for rank, (flag, start, bases) in enumerate(known[read]):
            if secondary and rank:
                flag, bases = flag | 256, "*"
            place = f"chr\t{start + 1}\t255\t{len(read)}M" if start >= 0 else "*\t0\t0\t*"
            row = f"{name}\t{flag}\t{place}\t*\t0\t0\t{bases}\t*"
            if shares:
                row += f"\tXW:i:{len(range(rank, shares[read], len(known[read])))}"
            rows.append((start if start >= 0 else len(genome), row))
    if sort:
        rows.sort(key=lambda row: row[0])
    text = "@HD\tVN:1.6\n" + (f"@SQ\tSN:chr\tLN:{len(genome)}\n" if genome else "")
    if not str(path).endswith(".bam"):
        return write_text(path, text + "".join(f"{row}\n" for _, row in rows))
    header = pysam.AlignmentHeader.from_text(text)
    with pysam.AlignmentFile(str(path), "wb", header=header) as bam:
        for _, row in rows:
            bam.write(pysam.AlignedSegment.fromstring(row, header))
    return path


def _places(genome, read):
    for flag, bases in (0, read), (16, reverse_complement(read)):
        start = genome.find(bases)
        while start >= 0:
            yield flag, start, bases
            start = genome.find(bases, start + 1)
