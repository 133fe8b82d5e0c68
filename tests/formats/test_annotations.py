"""GFF and BED as the databases write them and as people save them."""

import gzip

import pytest

from scanner.errors import DataError
from scanner.evaluate.known import load_ignored, load_known
from scanner.formats.annotations import Locus, read_annotation
from scanner.formats.names import match_names

MIRBASE = """##gff-version 3
# genome-build-id: made up
2R	.	miRNA	1011	1032	.	-	.	ID=M2;Name=x-miR-1-3p;Derives_from=H1
2R	.	miRNA_primary_transcript	1001	1090	.	-	.	ID=H1;Alias=H1;Name=x-mir-1
2R	.	miRNA	1051	1072	.	-	.	ID=M1;Name=x-miR-1-5p;Derives_from=H1
3L	.	miRNA_primary_transcript	501	580	.	+	.	ID=H2;Name=x-mir-2
"""
MIRBASE_LOCI = [
    Locus("2R", 1000, 1090, "-", "x-mir-1", arm_starts=frozenset({1031, 1071})),
    Locus("3L", 500, 580, "+", "x-mir-2"),
]
BED = "2R\t1000\t1090\tx-mir-1\t0\t-\n3L\t500\t580\tx-mir-2\t0\t+\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "loci"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        MIRBASE,
        MIRBASE.replace("\n", "\r\n").encode("utf-8-sig"),
        MIRBASE.replace("\n", "\r"),
        MIRBASE.replace("\n", "\t\n\n"),
        MIRBASE.replace(";", "; "),
        MIRBASE + "##FASTA\n>2R\nACGT\n",
        gzip.compress(MIRBASE.encode(), mtime=0),
    ],
)
def test_mirbase(saved, content):
    assert read_annotation(saved(content)).loci == MIRBASE_LOCI


def test_mirgenedb_links_arms_by_name(saved):
    content = """chr1	.	pre_miRNA	101	160	.	+	.	ID=X-Mir-8_pre;Alias=H1
chr1	.	miRNA	101	122	.	+	.	ID=X-Mir-8_5p*
chr1	.	miRNA	139	160	.	+	.	ID=X-Mir-8_3p
"""
    (gene,) = read_annotation(saved(content)).loci
    assert gene == Locus("chr1", 100, 160, "+", "X-Mir-8_pre", arm_starts=frozenset({100, 138}))


def test_hairpins_are_picked_from_a_whole_gene_set(saved):
    rows = [("chromosome", 1, 9000), ("exon", 11, 300), ("CDS", 21, 300), ("miRNA", 501, 590)]
    lines = [f"a%7Cb\tx\t{kind}\t{start}\t{end}\t.\t+\t.\t.\n" for kind, start, end in rows]
    assert read_annotation(saved("".join(lines))).loci == [Locus("a|b", 500, 590, "+")]
    with pytest.raises(DataError, match="its types are exon, cds"):
        load_known(saved("".join(lines[:3])), {"a|b": 9000})
    assert [x.start for x in load_ignored(saved("".join(lines[:3])), {"a|b": 9000})] == [10, 20]


@pytest.mark.parametrize(
    "content",
    [
        BED,
        'browser position 2R:1-9\ntrack name="a b"\n' + BED,
        "chrom\tstart\tend\tname\tscore\tstrand\n" + BED,
        BED.replace("\t", "  "),
        BED.replace("1000", "1.000E+03").replace("1090", "1,090").replace("500", "500.0"),
        BED.replace("1000", "1000,0") + "#2R\t5\t90\n",
        'track name="novel" visibility=2\nitemRgb="On";\n' + BED,
        '"2R"\t1000\t1090\t"x-mir-1"\t0\t"-"\n"3L"\t500\t580\t"x-mir-2"\t0\t"+"\n',
        BED.replace("\t0\t", "\t0.0\t").encode("utf-16"),
    ],
)
def test_bed(saved, content):
    assert read_annotation(saved(content)).loci == [
        Locus("2R", 1000, 1090, "-", "x-mir-1", 0),
        Locus("3L", 500, 580, "+", "x-mir-2", 0),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BED + "2R\t1k\t2k\n", "line 3: the start must be a whole number"),
        (BED + "2R\t1.001\t1.090\n", "line 3: the start 1.001 is ambiguous"),
        (BED + "2R\t2.25E+05\t225090\n", "line 3: the start 2.25E.05 has lost its last digits"),
        (BED + "2R\t1.23457e+06\t1234660\n", "has lost its last digits"),
        (BED + "2R\t90\t10\n", r"line 3: the end \(10\) comes before"),
        (BED + "2R\t10\t90\tx\tnan\t+\n", "line 3: the score"),
        (MIRBASE + "2R\t.\tmiRNA\t5\n", "line 7: a GFF row has 9 columns"),
        ("<p>&gt;x-mir-1 MI01 Genus species stem-loop<br>CAAAAAG\n", "this is an HTML page"),
        (MIRBASE.replace("miRNA\t", "miRNA.\t", 1), "line 3: .*'miRNA.'.*'miRNA', as on line 5"),
        (MIRBASE.replace("miRNA\t", "\uff4diRNA\t", 1), "line 3: the type"),
        (MIRBASE.replace("transcript", "transcirpt", 1), "line 4: .*miRNA_primary_transcirpt"),
        ("<!DOCTYPE html>\n", "this is an HTML page"),
        ("PK\3\4\24\0\6\0", "is not text: save a workbook"),
        ("words\n", "line 1: expected GFF3, GTF or BED"),
        ("", "is empty"),
        ("2R\t10\t32\n", "mature miRNAs"),
        ("2R\t10\t1900\n", "does not hold miRNA hairpins"),
        ("scaffold_1\t10\t90\n", "no sequence name in common.*scaffold_1.*chr2R"),
        ("chr2R\t1990\t2070\tx\n", "another assembly.*x at chr2R:1991-2070.*2,000 bases"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(DataError, match=message):
        load_known(saved(content), {"chr2R": 2000})


def test_other_kinds_of_rna_are_no_typos(saved):
    kinds = ("mRNA", "piRNA", "moRNA", "mRNA_primary_transcript", "miRNA_locus", "CDS")
    others = "".join(f"2R\t.\t{kind}\t1\t90\t.\t+\t.\t.\n" for kind in kinds)
    assert read_annotation(saved(MIRBASE + others)).loci == MIRBASE_LOCI


@pytest.mark.parametrize("total", ["Total\t1500\t1670\t\t0\t\n", "Summe\t1,500\t1,670\n"])
def test_a_row_of_sums_is_no_locus(saved, total, caplog):
    assert [x.seqid for x in read_annotation(saved(BED + total)).loci] == ["2R", "3L"]
    assert "left out the last row" in caplog.text


@pytest.mark.parametrize(
    "content",
    [BED + "2R\t1500\t1670\n", BED + "Total\t1500\t1671\n", "a\t0\t50\nb\t0\t60\nc\t0\t110\n"],
)
def test_a_locus_that_resembles_a_row_of_sums_stays(saved, content):
    assert len(read_annotation(saved(content)).loci) == 3


def test_names_are_matched_and_unscanned_sequences_left_out(saved):
    notes = []
    (gene,) = load_known(saved(MIRBASE), {"chr2R": 2000}, note=notes.append)
    assert (gene.seqid, gene.start) == ("chr2R", 1000)
    assert "2R to chr2R" in notes[0]
    assert "left out 1 loci" in notes[1]


def test_genes_outside_the_scanned_regions_are_left_out(saved):
    lengths = {"2R": 2000, "3L": 2000}
    regions = [("2R", 0, 900), ("3L", 400, 700)]
    assert [x.name for x in load_known(saved(BED), lengths, regions=regions)] == ["x-mir-2"]


def test_an_ambiguous_name_is_not_matched():
    assert match_names(["1", "Chr1"], ["chr1", "Chr1"]) == {"Chr1": "Chr1"}


def test_an_antisense_pair_is_one_gene_of_either_strand(saved):
    content = BED + BED + "2R\t1005\t1085\tx-mir-1-as\t0\t+\n"
    genes = load_known(saved(content), {"2R": 2000, "3L": 2000})
    assert sorted((x.seqid, x.strand) for x in genes) == [("2R", "."), ("3L", "+")]
