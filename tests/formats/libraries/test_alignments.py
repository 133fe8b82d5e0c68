import gzip
from collections import Counter

import pytest
from simulated_reads import (
    KITS,
    collapsed,
    numbered,
    raw_reads,
    reverse_complement,
    trimmed_reads,
    write_alignments,
    write_text,
)

from scanner.formats.libraries import alignments

LET_7 = "TGAGGTAGTAGGTTGTATAGTT"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """So that a read's places fall in different batches."""
    monkeypatch.setattr(alignments, "BATCH_SIZE", 100)


@pytest.fixture(params=["a.bam", "a.sam"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("secondary", [False, True])
@pytest.mark.parametrize("form", [None, "mirdeep2", "fastx"])
def test_a_read_at_several_places_is_one(path, genome, inserts, holds, form, secondary, sort):
    records = collapsed(inserts, form) if form else numbered(trimmed_reads(inserts))
    holds(write_alignments(path, records, genome, sort=sort, secondary=secondary), inserts)


def test_shortstack_divides_a_count_among_places(path, genome, inserts, holds):
    records = collapsed(inserts, "shortstack")
    holds(write_alignments(path, records, genome, sort=True, shares=inserts), inserts)


def test_unaligned_raw_reads(path, inserts, holds):
    holds(write_alignments(path, numbered(raw_reads(inserts, KITS["qiaseq"]))), inserts)


def test_merged_libraries_may_repeat_names(path, genome, inserts, holds):
    holds(write_alignments(path, collapsed(inserts) * 2, genome, sort=True), inserts + inserts)


def test_reads_without_names(path, genome, inserts, holds):
    records = numbered(trimmed_reads(inserts), "*")
    holds(write_alignments(path, records, genome, secondary=True), inserts)


def test_flags_and_clips_in_sam_without_a_header(tmp_path, holds):
    rows = [
        ("a", 0, 1, "20M2S", LET_7),
        ("a", 256 | 16, 50, "22M", reverse_complement(LET_7)),
        ("a", 256, 90, "20M2H", LET_7[:20]),
        ("a", 2048, 99, "2H20M", LET_7[2:]),
        ("primary_is_elsewhere", 256, 1, "22M", LET_7),
        ("pair", 1 | 64, 1, "22M", LET_7),
        ("pair", 1 | 128 | 16, 1, "22M", LET_7),
        ("duplicate", 1024, 1, "22M", LET_7),
        ("failed", 512, 1, "22M", LET_7),
    ]
    text = "".join("{}\t{}\tchr\t{}\t0\t{}\t*\t0\t0\t{}\t*\n".format(*row) for row in rows)
    holds(write_text(tmp_path / "a.sam", text), Counter({LET_7: 4}))


def test_cut_files_are_refused(tmp_path, genome, inserts, refused):
    records = numbered(trimmed_reads(inserts))
    path = write_alignments(tmp_path / "a.bam", records, genome)
    whole = path.read_bytes()
    without_last_block = whole[:-28]
    for data in whole[: len(whole) // 2], without_last_block, gzip.decompress(whole)[:-9]:
        path.write_bytes(data)
        refused(path, "truncated")
    path = write_alignments(tmp_path / "a.sam", records, genome)
    path.write_bytes(path.read_bytes()[:-30])
    refused(path, "truncated")
