"""Real scans, from the command line to the tools that read their output."""

import re
import subprocess

import pytest
from Bio import SeqIO

from scanner.annotate.lineages import completeness
from scanner.api import read_hits

NAMES = ("gi|1|a:1-9", "#x;y=z,50%")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scans")


@pytest.fixture(scope="module")
def saved(mirscan, fly_fa, folder):
    """Every call in the fly example, and what the command said."""
    result = mirscan(fly_fa, "--clade", "animal", "--min-score", 0, "-o", folder / "all.gff.gz")
    assert result.stdout == ""
    return folder / "all.gff.gz", result.stderr


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_summary_agrees_with_the_file(saved):
    path, said = saved
    hits = read_hits(path)
    families, closing = said.splitlines()
    assert families == f"Conserved families found: {completeness(hits)}"
    false = f"of which about {sum(1 - x.score for x in hits):.0f} expected to be false"
    cost = r"[\d.]+ s; peak memory .* MB"
    assert re.fullmatch(rf"{len(hits)} hits .* 400,000 bases, {false}; {cost}", closing)


def test_other_tools_accept_the_output(saved, fly_bed):
    path, _ = saved
    assert "valid GFF3" in run("gt", "gff3validator", "-typecheck", "so", path)
    assert len(run("tabix", path, "chr2R_slice").splitlines()) == 3 * len(read_hits(path))
    found = run("bedtools", "intersect", "-u", "-s", "-f", "0.5", "-a", fly_bed, "-b", path)
    assert len(found.splitlines()) >= 7


def test_filter_gives_the_bytes_of_a_new_scan(mirscan, saved, fly_fa):
    cutoffs = ("--min-score", 0.001, "--max-mfe", -22, "--top", 6, "--sort", "rank", "--quiet")
    scanned = mirscan(*cutoffs, "--clade", "animal", "-", input=fly_fa.read_text())
    assert scanned.stdout.count("\tpre_miRNA\t") > 1 and scanned.stderr == ""
    assert mirscan("filter", saved[0], *cutoffs).stdout == scanned.stdout


def test_awkward_names_survive(mirscan, fly_fa, folder):
    cluster = SeqIO.read(fly_fa, "fasta").seq[248_000:249_500]
    names = (*NAMES, "long" * 20)
    pieces = zip(names, (cluster[:500], cluster[500:900], cluster[900:]), strict=True)
    (genome := folder / "names.fa").write_text("".join(f">{x} note\n{y}\n" for x, y in pieces))
    mirscan("scan", genome, "--clade", "animal", "-o", path := folder / "names.gff")
    assert "valid GFF3" in run("gt", "gff3validator", "-typecheck", "so", path)
    hits = read_hits(path)
    assert {hit.seqid for hit in hits} == set(names)
    assert all(re.fullmatch(r"[\w.-]{1,40}", f"{hit.id}-5p") for hit in hits)


def test_no_hits_is_a_valid_file(mirscan, folder):
    result = mirscan("-", "-o", path := folder / "none.gff", input=f">a\n{'AC' * 300}\n>b\n")
    assert "0 hits" in result.stderr
    assert "valid GFF3" in run("gt", "gff3validator", "-typecheck", "so", path)
    hits = read_hits(path)
    assert len(hits) == 0 and result.stderr.startswith(f"Clade: {hits.clade} (")


@pytest.mark.parametrize("content", [None, "", "<html>Not found</html>\n"])
def test_a_bad_genome_gets_one_line_and_no_output(mirscan, tmp_path, content):
    genome = tmp_path / "genome.fa"
    if content is not None:
        genome.write_text(content)
    result = mirscan(genome, "-o", tmp_path / "hits.gff", code=1)
    assert str(genome) in result.stderr and result.stderr.count("\n") == 1
    assert set(tmp_path.iterdir()) <= {genome}


def test_the_output_is_checked_before_the_genome_is_read(mirscan, tmp_path):
    (genome := tmp_path / "genome.fa").write_text("not FASTA")
    assert "cannot write" in mirscan(genome, "-o", tmp_path / "no" / "hits.gff", code=1).stderr
    assert "also an input" in mirscan(genome, "-o", genome, code=2).stderr
