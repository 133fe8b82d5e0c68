"""BED, TSV and FASTA, and compressed and indexed files."""

import csv
import io
import os
import subprocess
from dataclasses import replace

import pytest
from Bio import SeqIO
from made_up_scans import AWKWARD_NAMES, made_up_scan
from xopen import xopen

from scanner.api import Result, UsageError
from scanner.formats.output.outputs import open_output

SCAN = Result.of(made_up_scan(60, dict.fromkeys(AWKWARD_NAMES, 500)))


def text(scan, format, **layout):
    scan.write(stream := io.StringIO(), format, **layout)
    return stream.getvalue()


def tabix(*arguments):
    return subprocess.check_output(["tabix", *arguments], errors="surrogateescape").splitlines()


def test_bed_has_raw_names_integer_scores_and_a_thick_guide():
    rows = [line.split("\t") for line in text(SCAN, "bed", sort="rank").splitlines()]
    for row, hit in zip(rows, SCAN, strict=True):
        assert row[:4] == [hit.seqid, str(hit.start), str(hit.end), hit.id]
        assert abs(int(row[4]) - 1000 * hit.score) <= 0.501
        assert row[5:] == [hit.strand, str(hit.guide_arm.start), str(hit.guide_arm.end)]


def test_a_track_line_is_for_bed_on_request():
    first, rest = text(SCAN, "bed", track_line=True).split("\n", 1)
    assert first.startswith("track ") and "useScore=1" in first
    assert rest == text(SCAN, "bed")
    with pytest.raises(UsageError, match="BED alone"):
        text(SCAN, "gff3", track_line=True)


def test_tsv_reads_as_a_table():
    rows = csv.DictReader(io.StringIO(text(SCAN, "tsv", sort="rank")), delimiter="\t")
    for row, hit in zip(rows, SCAN, strict=True):
        assert (row["seqid"], row["family"]) == (hit.seqid, hit.family or "")
        assert (int(row["start"]), int(row["end"])) == (hit.start + 1, hit.end)
        assert (float(row["score"]), float(row["mfe"])) == (hit.score, hit.mfe)
        assert row[f"mature_{hit.guide}"][1:8] == row["seed"]
        assert row["reads_5p"] == (str(hit.support.reads_5p) if hit.support else "")


def test_fasta_has_the_ids_and_sequences_of_the_gff():
    rows = (line.split("\t")[8] for line in text(SCAN, "gff3").splitlines() if line[0] != "#")
    tags = [dict(tag.split("=") for tag in row.split(";")) for row in rows]
    fasta = text(SCAN, "fasta") + text(SCAN, "mature")
    records = {x.description: str(x.seq) for x in SeqIO.parse(io.StringIO(fasta), "fasta-2line")}
    assert records == {x["ID"]: x["sequence"] for x in tags}


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("hits", "gff3"),
        ("hits.gff3.gz", "gff3"),
        ("hits.GFF.GZ", "gff3"),
        ("hits.tsv.BZ2", "tsv"),
        ("HITS.BED", "bed"),
        ("hits.tsv.xz", "tsv"),
        ("hits.fa.gz", "fasta"),
        ("hits.bed.zst", "bed"),
    ],
)
def test_the_name_sets_format_and_compression(tmp_path, name, format):
    SCAN.write(tmp_path / name)
    expected = text(SCAN, format).encode(errors="surrogateescape")
    with xopen(tmp_path / name, "rb", threads=0) as file:
        assert file.read() == expected
    assert ((tmp_path / name).read_bytes() != expected) == (name.count(".") == 2)


@pytest.mark.parametrize(("length", "index"), [(2**29, "tbi"), (600_000_000, "csi")])
@pytest.mark.parametrize(("name", "track_line"), [("a.gff.gz", False), ("a.bed.gz", True)])
def test_tabix_finds_each_hit(tmp_path, length, index, name, track_line):
    scan = Result.of(made_up_scan(6, {"small": 300, "big": length}))
    scan.write(tmp_path / name, track_line=track_line)
    assert sorted(os.listdir(tmp_path)) == [name, f"{name}.{index}"]
    for hit in scan:
        for base, inside in (hit.start, False), (hit.start + 1, True), (hit.end, True):
            rows = tabix(tmp_path / name, f"{hit.seqid}:{base}-{base}")
            assert any(hit.id in row for row in rows) == inside


def test_indexed_bed_loses_no_awkward_name(tmp_path):
    SCAN.write(tmp_path / "hits.bed.gz")
    assert tabix("-l", tmp_path / "hits.bed.gz") == list(AWKWARD_NAMES)


@pytest.mark.parametrize("name", ["none.gff.gz", "none.bed.gz"])
def test_no_hits_is_indexed_too(tmp_path, name):
    replace(SCAN, hits=()).write(tmp_path / name)
    assert tabix(tmp_path / name, "chr1") == []


def test_rank_order_is_not_indexed_and_the_old_index_goes(tmp_path, caplog):
    SCAN.write(tmp_path / "hits.gff.gz")
    SCAN.write(tmp_path / "hits.gff.gz", sort="rank")
    assert os.listdir(tmp_path) == ["hits.gff.gz"]
    assert "rank order, so it is not indexed" in caplog.text


@pytest.mark.parametrize("name", ["x.csv", "x.gtf", "x.JSON", "x.xlsx", "x.gtf.gz", "x.gff.zip"])
def test_a_name_that_promises_another_format_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match="which mirscan does not write"):
        SCAN.write(tmp_path / name)
    assert os.listdir(tmp_path) == []


def test_a_chosen_format_overrides_the_name_with_a_warning(tmp_path, caplog):
    SCAN.write(tmp_path / "x.fa", "mature")
    assert not caplog.text
    SCAN.write(tmp_path / "x.csv", "bed")
    assert "named as CSV, and will hold --format bed" in caplog.text


@pytest.mark.parametrize(("name", "start"), [("x.html.GZ", b"\x1f\x8b"), ("x.Xz", b"\xfd7zXZ")])
def test_any_output_is_compressed_and_checked_by_its_name(tmp_path, name, start):
    with open_output(tmp_path / name, "html") as file:
        file.write(b"<p>")
    assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(UsageError, match="promises PDF"), open_output(tmp_path / "x.pdf", "html"):
        pass


def test_names_stay_text_in_a_spreadsheet():
    names = ["=1+1", "+x", "-x", "@SUM(1)", '"=1"', "a-b", "1"]
    table = text(Result.of(made_up_scan(60, dict.fromkeys(names, 500))), "tsv")
    found = {row["seqid"] for row in csv.DictReader(io.StringIO(table), delimiter="\t")}
    assert found == {"'=1+1", "'+x", "'-x", "'@SUM(1)", '"=1"', "a-b", "1"}


@pytest.mark.parametrize("name", ["smp#1#chr2R", "a/b~(c)", "a;b=c,d&e", "50%"])
def test_tabix_and_bedtools_find_hits_by_the_genomes_own_name(tmp_path, name):
    Result.of(made_up_scan(2, {name: 500})).write(path := tmp_path / "x.gff.gz")
    assert len(tabix(path, f"{name}:1-500")) == 6
    query = ["bedtools", "intersect", "-u", "-a", path, "-b", "-"]
    assert subprocess.check_output(query, input=f"{name}\t0\t500\n".encode()).count(b"\n") == 6


def test_a_name_that_gff3_must_encode_is_pointed_out(tmp_path, caplog):
    SCAN.write(tmp_path / "x.gff")
    assert "names 50%25, #1, and" in caplog.text
