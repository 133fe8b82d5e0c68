import random
import subprocess

import pytest
from placed_hits import hit_at, result_of

from scanner.api import DataError

# Each transcript's name, type, strand, exons and coding span.
GENES = [
    ("spi", "mRNA", "+", [(1000, 2000), (5000, 6000), (8000, 9000)], (1500, 8500)),
    ("roX", "lnc_RNA", "-", [(20_000, 21_000), (23_000, 24_000)], None),
    ("snoR", "snoRNA", "+", [(3000, 3100)], None),
    ("mir-7", "primary_transcript", "+", [(6990, 7090)], None),
]
EXPECTED = [
    (hit_at(1100), "UTR:sense", "spi"),
    (hit_at(1420), "UTR:sense", "spi"),
    (hit_at(1421), "CDS:sense", "spi"),
    (hit_at(2000, strand="-"), "intron:antisense", "spi"),
    (hit_at(3010), "snoRNA:sense", "snoR"),
    (hit_at(7000, "mir-7"), "intron:sense", "spi"),
    (hit_at(8700, strand="-"), "UTR:antisense", "spi"),
    (hit_at(9000), "intergenic", None),
    (hit_at(20_500), "lnc_RNA:antisense", "roX"),
    (hit_at(22_000, strand="-"), "intron:sense", "roX"),
]
SCAN = result_of(*(hit for hit, _, _ in EXPECTED))


def parts(exons, coding):
    yield from (("exon", *x) for x in exons)
    clipped = ((max(a, coding[0]), min(b, coding[1])) for a, b in exons if coding)
    yield from (("CDS", a, b) for a, b in clipped if a < b)


def row(kind, start, end, strand, attributes, seqid="1"):
    return f"{seqid}\t.\t{kind}\t{start + 1}\t{end}\t.\t{strand}\t.\t{attributes}\n"


def gff3(genes):
    for n, (name, kind, strand, exons, coding) in enumerate(genes):
        span = exons[0][0], exons[-1][1], strand
        yield row("gene", *span, f"ID=g{n};Name={name}")
        yield row(kind, *span, f"ID=t{n};Parent=g{n};Name=NM_{n}")
        yield from (row(*x, strand, f"Parent=t{n}") for x in parts(exons, coding))


def gtf(genes, wholes=True):
    for n, (name, kind, strand, exons, coding) in enumerate(genes):
        span = exons[0][0], exons[-1][1], strand
        biotype = {"mRNA": "protein_coding", "primary_transcript": "miRNA"}.get(kind, kind)
        tags = f'gene_name "{name}"; gene_type "{biotype}";'
        if wholes:
            yield row("gene", *span, f'gene_id "g{n}"; {tags}')
        tags = f'gene_id "g{n}"; transcript_id "t{n}"; {tags}'
        if wholes:
            yield row("transcript", *span, tags)
        yield from (row(*x, strand, tags) for x in parts(exons, coding))


def bare_gtf(genes):
    return gtf(genes, wholes=False)


def bed12(genes):
    for name, _, strand, exons, coding in genes:
        start, end = exons[0][0], exons[-1][1]
        sizes = "".join(f"{b - a}," for a, b in exons)
        starts = "".join(f"{a - start}," for a, _ in exons)
        cells = ("chr1", start, end, name, 0, strand, *(coding or (end, end)), 0, len(exons))
        yield "\t".join(map(str, (*cells, sizes, starts))) + "\n"


@pytest.fixture
def contexts(tmp_path):
    def run(lines, scan=SCAN):
        (tmp_path / "genes").write_text("".join(lines))
        return [(x.context, x.host_gene) for x in scan.annotate(genes=tmp_path / "genes")]

    return run


@pytest.mark.parametrize("write", [gff3, gtf, bare_gtf, bed12])
def test_each_format_gives_the_same_contexts_in_any_order(contexts, write):
    expected = [(context, gene) for _, context, gene in EXPECTED]
    if write is bed12:  # which has no kinds of RNA
        expected[4], expected[8] = ("ncRNA:sense", "snoR"), ("ncRNA:antisense", "roX")
    lines = list(write(GENES))
    assert contexts(lines) == expected
    random.Random(0).shuffle(lines)
    assert contexts(lines) == expected


@pytest.mark.parametrize("seed", range(5))
def test_contexts_agree_with_bedtools(contexts, seed, tmp_path):
    rng, genes = random.Random(seed), []
    for n in range(12):
        cuts = sorted(rng.sample(range(start := rng.randrange(40_000), start + 4000, 100), 6))
        coding = (cuts[0] + 50, cuts[-1] - 50) if n % 3 else None
        exons = list(zip(cuts[::2], cuts[1::2], strict=True))
        genes.append((f"g{n}", "mRNA" if coding else "ncRNA", rng.choice("+-"), exons, coding))
    scan = result_of(*(hit_at(rng.randrange(44_000), strand=rng.choice("+-")) for _ in range(200)))
    scan.write(tmp_path / "hits.bed")
    lines = [f"chr{x}" for x in gff3(genes)]
    coding_ids = tuple(f"=t{n}\n" for n in range(12) if n % 3)
    layers = {
        "intron": [x for x in lines if "\tgene\t" in x],
        "ncRNA": [x for x in lines if "\texon\t" in x],
        "UTR": [x for x in lines if "\texon\t" in x and x.endswith(coding_ids)],
        "CDS": [x for x in lines if "\tCDS\t" in x],
    }
    expected = {hit.id: "intergenic" for hit in scan}
    for kind, rows in layers.items():
        for option, sense in (("-S", "antisense"), ("-s", "sense")):
            command = [
                "bedtools",
                "intersect",
                "-u",
                option,
                "-a",
                tmp_path / "hits.bed",
                "-b",
                "-",
            ]
            found = subprocess.check_output(command, input="".join(rows), text=True)
            expected |= {x.split()[3]: f"{kind}:{sense}" for x in found.splitlines()}
    for write in (gff3, bare_gtf, bed12):
        assert [x for x, _ in contexts(write(genes), scan)] == list(expected.values())


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([row("gene", 0, 900, "+", "ID=a%3Bb")], ("gene:sense", "a;b")),
        (["chr1\t0\t900\tabc\n"], ("gene", "abc")),
        ([row("tRNA", 100, 172, "-", "ID=t1")], ("tRNA:antisense", "t1")),
        ([row("CDS", 0, 900, "+", "ID=c1;gene=dnaA")], ("CDS:sense", "dnaA")),
        ([row("CDS", x, x + 50, "+", "Parent=a,b") for x in (0, 500)], ("intron:sense", "a")),
        (
            [row("CDS", 0, 50, "+", "Parent=t1"), row("CDS", 500, 550, "+", "Parent=t12")],
            ("intergenic", None),
        ),
        (
            [
                row("region", 0, 100_000, "+", "ID=r;chromosome=1", "NC_1.1"),
                row("pseudogene", 0, 900, "+", "ID=p;Name=psi", "NC_1.1"),
                row("exon", 0, 900, "+", "Parent=p", "NC_1.1"),
            ],
            ("pseudogene:sense", "psi"),
        ),
        (
            [
                row("gene", 0, 900, "+", "g1"),
                row("transcript", 0, 900, "+", "g1.t1"),
                row("CDS", 0, 50, "+", 'transcript_id "g1.t1"; gene_id "g1";'),
                row("CDS", 800, 900, "+", 'transcript_id "g1.t1"; gene_id "g1";'),
            ],
            ("intron:sense", "g1"),
        ),
    ],
)
def test_files_that_say_less(contexts, lines, expected):
    assert contexts(lines, result_of(hit_at(100))) == [expected]


@pytest.mark.parametrize("kind", ["transcript", "pseudogenic_transcript"])
def test_a_pseudogene_has_introns_as_any_gene_does(contexts, kind):
    lines = [
        row("pseudogene", 0, 900, "+", "ID=p;Name=psi"),
        row(kind, 0, 900, "+", "ID=t;Parent=p"),
        *(row("exon", x, x + 200, "+", "Parent=t") for x in (0, 700)),
    ]
    expected = [("pseudogene:sense", "psi"), ("intron:sense", "psi")]
    scan = result_of(hit_at(100), hit_at(400))
    assert contexts(lines, scan) == contexts(lines[::-1], scan) == expected
    assert contexts(lines[:2], scan) == [expected[0]] * 2


def test_a_hit_across_the_origin_of_a_circle_meets_the_gene_beyond_it(contexts):
    scan = result_of(hit_at(99_950), hit_at(200), circular=("chr1",))
    assert contexts([row("CDS", 10, 100, "+", "ID=a")], scan)[0] == ("CDS:sense", "a")
    assert contexts([row("CDS", 99_000, 100_300, "+", "ID=a")], scan)[1] == ("CDS:sense", "a")


def test_a_sequence_with_no_gene_gets_a_warning(contexts, caplog):
    assert contexts(gff3(GENES), result_of(hit_at(1600, seqid="chr2"))) == [("intergenic", None)]
    assert "no gene on the sequences of 1 of the hits (chr2)" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "has no gene"),
        (row("match", 0, 90, "+", "ID=a"), "has no gene"),
        (">chr1\nACGT\n", "this is FASTA"),
        (row("gene", 0, 90, "+", "ID=a", "NC_9"), "no sequence name in common"),
        (row("gene", 0, 60_000, "+", "ID=a", "chr2"), "of another assembly"),
        (row("exon", 0, 9, "+", "ID=a") + row("exno", 0, 9, "+", "ID=b"), "line 2: .*'exno'"),
        ("chr1\t0\t5000\ta\t0\t+\t0\t0\t0\t2\t10,\t0,\n", "line 1: the blocks"),
    ],
)
def test_a_wrong_file_is_refused(contexts, line, message):
    with pytest.raises(DataError, match=message):
        contexts([line])
