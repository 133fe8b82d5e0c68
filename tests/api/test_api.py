"""The Python interface. The examples of docs/python.md run in test_docs.py."""

import math
import subprocess

import pytest
from Bio import SeqIO
from numba.core.event import install_recorder

from scanner.api import DataError, Scanner, UsageError
from scanner.hits import Cutoffs


@pytest.fixture(scope="module")
def scanner():
    return Scanner(clade="animal", threads=2)


@pytest.fixture(scope="module")
def record(fly_fa):
    """The mir-309 cluster, under the name that a bare sequence gets."""
    record = SeqIO.read(fly_fa, "fasta")[248_000:249_500]
    record.id = "sequence"
    return record


def test_every_kind_of_source_gives_the_same_hits(scanner, record, tmp_path):
    SeqIO.write(record, path := tmp_path / "cluster.fa", "fasta")
    expected = scanner.scan(path)
    assert len(expected) >= 5
    rna = str(record.seq.transcribe())
    sources = [str(path), [path], record, [record], SeqIO.parse(path, "fasta"), record.seq, rna]
    for source in (*sources, {"sequence": rna}, {"sequence": record}):
        assert scanner.scan(source) == expected


def test_short_scans_compile_nothing_again_and_start_no_process(scanner, record, monkeypatch):
    scanner.scan(record)
    events = []
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **_: events.append(args))
    with install_recorder("numba:compile") as compiled:
        assert all(len(scanner.scan(record[:end])) for end in (500, 777, 1400))
    assert events == compiled.buffer == []


def test_a_region_keeps_the_genomes_coordinates(scanner, fly_fa):
    hits = scanner.scan(fly_fa, regions="chr2R_slice:248,001-249,500")
    assert hits and all(248_000 <= hit.start < 249_500 for hit in hits)
    assert hits.bases == 1500


def test_an_argument_beats_the_profile_which_beats_the_default(scanner, record, tmp_path):
    (profile := tmp_path / "species.toml").write_text(
        'version = 1\nmodel = "mirscan"\nclade = "virus"\nmin_score = 0.25\nmax_mfe = -20\n'
    )
    default = scanner.scan(record)
    assert default.cutoffs == Cutoffs(default.default_min_score)
    tuned = Scanner(profile=profile).scan(record)
    assert (tuned.clade, tuned.cutoffs) == ("virus", Cutoffs(0.25, -20))
    chosen = Scanner(profile=profile, clade="animal", min_score=0).scan(record)
    assert (chosen.clade, chosen.cutoffs) == ("animal", Cutoffs(0, -20))


@pytest.mark.parametrize(
    "wrong", [{"clade": "fungus"}, {"window": 5}, {"step": 0}, {"min_score": math.nan}], ids=str
)
def test_wrong_arguments_are_refused_at_once(wrong):
    with pytest.raises(UsageError, match="must be"):
        Scanner(**wrong)


def test_wrong_sources_are_named(scanner):
    with pytest.raises(DataError, match="cannot read genome"):
        scanner.scan("genome")
    with pytest.raises(DataError, match="record sequence"):
        scanner.scan("MKLEQFPI" * 20)
    with pytest.raises(UsageError, match="dict of names"):
        scanner.scan(["ACGT" * 30, "TTGA" * 30])
