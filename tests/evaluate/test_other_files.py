"""`evaluate` on known genes and on hits as databases and other tools write them."""

import json
import random
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner
from made_up_scans import AWKWARD_NAMES, circular_scan, made_up_scan

from scanner.api import DataError, Result, read_hits
from scanner.cli.evaluate import command
from scanner.evaluate.known import load_known
from scanner.evaluate.matching import best_of_overlapping, covers, standing
from scanner.formats import gff_header
from scanner.formats.annotations import Locus, locus_of, read_annotation, read_calls

STARTS = (1000, 1200, 1400, 1600)
BED = "".join(f"chr2R\t{x}\t{x + 70}\tg{x}\t0\t+\n" for x in STARTS)
HAIRPIN, FIVE, THREE = (0, 70), (0, 22), (48, 70)


def gff(*rows, starts=STARTS, seqid="chr2R", source="."):
    """Each of `rows` (a type, a span and attributes, where @ is the gene's own) for each gene."""
    return "".join(
        f"{seqid}\t{source}\t{kind}\t{x + a + 1}\t{x + b}\t.\t+\t.\t{tags.replace('@', str(x))}\n"
        for x in starts
        for kind, (a, b), tags in rows
    )


def region(seqid, tags):
    return f"{seqid}\t.\tregion\t1\t4000\t.\t+\t.\t{tags}\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="known"):
        (tmp_path / name).write_text(content, errors="surrogateescape")
        return tmp_path / name

    return save


def figures(*arguments):
    arguments = [*map(str, arguments), "--json", "--mb", "1"]
    # click keeps a command's first help option, which other tests would see.
    result = CliRunner().invoke(
        command, arguments, catch_exceptions=False, help_option_names=["-h", "--help"]
    )
    return json.loads(result.stdout)


CODING = gff(("gene", (0, 900), 'gene_biotype "protein_coding"; note "hosts a miRNA"'), starts=[9])
WITHOUT_ARMS = {
    "mixed types": gff(("miRNA_primary_transcript", HAIRPIN, "."), starts=STARTS[:1])
    + gff(("microRNA", HAIRPIN, "gene_id=Mir-2.PRE"), starts=STARTS[1:]),
    "Ensembl GTF": CODING
    + gff(*((x, HAIRPIN, 'gene_biotype "miRNA";') for x in ("gene", "transcript", "exon"))),
    "GENCODE GFF3": gff(*((x, HAIRPIN, "gene_type=miRNA") for x in ("gene", "transcript"))),
    "Ensembl GFF3": gff(("ncRNA_gene", HAIRPIN, "biotype=miRNA"), ("miRNA", HAIRPIN, "Parent=g")),
    "old Ensembl GTF": gff(("exon", HAIRPIN, 'gene_id "@";'), source="miRNA"),
    "WormBase": gff(("miRNA_primary_transcript", (-500, 900), "."), ("pre_miRNA", HAIRPIN, ".")),
    "implied FASTA": gff(("pre_miRNA", HAIRPIN, "ID=@")) + ">chr2R\nACGT\n",
    "accessions": region("NT_1.1", "Name=2R;chromosome=2R;genome=chromosome")
    + gff(("primary_transcript", HAIRPIN, "."), seqid="NT_1.1")
    + region("NW_2.1", "Name=2R;chromosome=2R;genome=genomic")
    + gff(("primary_transcript", HAIRPIN, "."), seqid="NW_2.1", starts=[5]),
    "Infernal": gff(("mir-@", HAIRPIN, "evalue=1e-9")) + gff(("tRNA", HAIRPIN, "."), starts=[5]),
    "one unknown type": gff(("stem_loop", HAIRPIN, ".")),
}
WITH_ARMS = {
    "miRBase 19": gff(
        ("miRNA_primary_transcript", HAIRPIN, "ID=@"),
        *(("miRNA", x, "derives_from=@") for x in (FIVE, THREE)),
    ),
    "miRBase's copies": gff(
        ("miRNA_primary_transcript", HAIRPIN, "ID=@"),
        *(("miRNA", x, "Derives_from=1000") for x in (FIVE, THREE)),
    ),
    "NCBI GTF": gff(
        ("gene", HAIRPIN, 'gene_biotype "miRNA";'),
        *((x, HAIRPIN, 'transcript_biotype "primary_transcript";') for x in ("transcript", "exon")),
        *(("transcript", x, 'transcript_biotype "miRNA";') for x in (FIVE, THREE)),
    ),
    "ShortStack": gff(
        ("MIRNA_hairpin", HAIRPIN, "ID=@;MIRNA=Y"),
        ("mature_miRNA", FIVE, "Parent=@"),
        ("miRNA-star", THREE, "Parent=@"),
    ),
}


@pytest.mark.parametrize("kind", WITHOUT_ARMS | WITH_ARMS)
def test_each_gene_is_read_once(saved, kind):
    path = saved((WITHOUT_ARMS | WITH_ARMS)[kind])
    genes = load_known(path, {"chr2R": 4000})
    assert [(x.seqid, x.start, x.end, x.arm_starts) for x in genes] == [
        ("chr2R", x, x + 70, {x, x + 48} if kind in WITH_ARMS else set()) for x in STARTS
    ]
    assert len(read_calls(path).loci) == 4 + (kind == "accessions")


@pytest.mark.parametrize(
    "content",
    [
        gff(("siRNA24_locus", HAIRPIN, "MIRNA=N"), source="ShortStack"),
        gff(("siRNA21_locus", HAIRPIN, "."), ("Unknown_sRNA_locus", HAIRPIN, ".")),
        gff(("nc_RNA", HAIRPIN, "MIRNA=N13"), source="ShortStack"),
        CODING,
    ],
)
def test_other_loci_are_no_calls_and_no_known_genes(saved, content):
    assert figures(saved(content, "hits"), "--known", saved(BED))["calls"] == 0
    with pytest.raises(DataError, match="no row has a hairpin's type"):
        load_known(saved(content), {"chr2R": 4000})


def test_every_type_can_be_ignored(saved):
    hits = saved(BED + "chr2R\t5\t75\n", "hits")
    ignored = gff(("pre_miRNA", HAIRPIN, ".")) + gff(("tRNA", HAIRPIN, "."), starts=[5])
    assert figures(hits, "--known", saved(BED))["precision"] == 0.8
    assert figures(hits, "--known", saved(BED), "--ignore", saved(ignored, "i"))["precision"] == 1


def test_a_scan_cut_short_is_pointed_out(saved, tmp_path, caplog):
    Result.of(made_up_scan()).write(path := tmp_path / "hits.gff", sort="rank")
    read_calls(path)
    assert not caplog.text
    read_calls(saved("".join(path.read_text().splitlines(keepends=True)[:-6])))
    assert "written with 30 hits and now has 28" in caplog.text


@pytest.mark.parametrize("name", ["hits.bed", "hits.gff"])
@pytest.mark.parametrize(
    "scan",
    [made_up_scan(60, dict.fromkeys((*AWKWARD_NAMES, "track", ">"), 500)), circular_scan()],
    ids=["names", "circle"],
)
def test_every_hit_that_mirscan_writes_is_one_call(tmp_path, scan, name):
    Result.of(scan).write(tmp_path / name)
    calls = read_calls(tmp_path / name).loci
    found = {(x.seqid, x.name, x.length, x.start % scan.lengths[x.seqid]) for x in calls}
    assert len(calls) == len(scan.hits)
    assert found == {(x.seqid, x.id, x.end - x.start, x.start) for x in scan.hits}


def test_arms_across_an_origin_stay_with_their_hairpin(tmp_path):
    Result.of(scan := circular_scan()).write(tmp_path / "hits.gff")
    arms = {x.id: {n - x.start for n in locus_of(x).arm_starts} for x in scan.hits}
    loci = read_annotation(tmp_path / "hits.gff").loci
    assert {x.name: {n - x.start for n in x.arm_starts} for x in loci} == arms


def fragmented(tmp_path, saved, names):
    """A scan with one hit, and four genes: its own, two with no hit, and one never scanned."""
    lengths = {name: 300 + number for number, name in enumerate(reversed(names))}
    scan = replace(made_up_scan(1, {names[-1]: 300}), lengths=lengths)
    Result.of(scan).write(tmp_path / "hits.gff")
    (hit,) = scan.hits
    genes = [(hit.seqid, hit.start, hit.end), (names[-2], 5, 75), (names[-3], 5, 75)]
    rows = ("\t".join(map(str, x)) + "\n" for x in [*genes, ("chrY", 90_000, 90_070)])
    return tmp_path / "hits.gff", saved("".join(rows))


@pytest.mark.parametrize("pattern", ["ctg{0}", "NODE_{0}_length_{1}", "{1:x}"])
def test_a_short_header_says_what_was_scanned(tmp_path, saved, pattern):
    names = [pattern.format(n, n * 7919) for n in range(3000)]
    hits, known = fragmented(tmp_path, saved, names)
    assert hits.read_text().count("\n") < 90
    assert sum(x.count for x in read_hits(hits).series) == 3000 - gff_header.LISTED_SEQUENCES
    result = figures(hits, "--known", known)
    assert (result["genes"], result["recall"]) == (3, 0.333)


def test_a_name_outside_the_series_was_not_scanned(tmp_path, saved):
    hits, known = fragmented(tmp_path, saved, [f"ctg{n}" for n in range(300)])
    saved(known.read_text() + "ctg300\t5\t75\nscaffold70\t5\t75\n")
    assert figures(hits, "--known", known)["genes"] == 3


def test_the_first_release_did_not_say_what_it_left_out(tmp_path, saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gff_header, "LISTED_SEQUENCES", 10_000)
        patch.setattr(gff_header, "series_of", lambda _: ())
        hits, known = fragmented(tmp_path, saved, [f"ctg{n}" for n in range(10_010)])
    assert figures(hits, "--known", known)["genes"] == 3


def test_shared_families_are_found_named_and_misnamed(saved):
    genes = ("Dme-Mir-92-P6", "ath-MIR165a", "Cel-Let-7", "Cel-Mir-1", "Cel-Novel-1", "Cel-Mir-2")
    truth = [f"chr2R\t{n}000\t{n}070\t{x}\t0\t+\tgene\tshared\t.\n" for n, x in enumerate(genes, 1)]
    calls = enumerate(("mir-92", "MIR166", "mir-10", "", "mir-3"), 1)
    hits = [gff(("pre_miRNA", HAIRPIN, f"family={x}"), starts=[1000 * n]) for n, x in calls]
    result = figures(saved("".join(hits), "hits"), "--known", saved("".join(truth)))
    assert [result[f"shared_{x}"] for x in ("recall", "named", "misnamed")] == [0.833, 0.5, 0.25]


def test_merging_agrees_with_brute_force():
    rng = random.Random(0)
    starts = (rng.randrange(4000) for _ in range(400))
    sizes = (10, 40, 64, 90, 128, 300, 2000)
    calls = [Locus("a", x, x + rng.choice(sizes), score=rng.random()) for x in starts]
    kept = []
    for call in sorted(calls, key=standing):
        if not any(covers(call, other) for other in kept):
            kept.append(call)
    assert best_of_overlapping(calls) == kept


def test_merging_a_pile_of_calls_is_quick():
    calls = [Locus("a", n % 20, 100 + n % 7, score=n) for n in range(20_000)]
    before = time.process_time()
    assert len(best_of_overlapping(calls)) == 1
    assert time.process_time() - before < 5
