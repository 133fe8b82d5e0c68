import gzip
import os
import random
import subprocess
import sys
import threading
from collections import Counter

import pytest
from simulated_reads import (
    KITS,
    collapsed,
    numbered,
    random_dna,
    raw_reads,
    trimmed_reads,
    write_alignments,
    write_collapsed,
    write_fasta,
    write_fastq,
    write_text,
)

from scanner.errors import DataError, UsageError
from scanner.formats.libraries import library, read_libraries, records, tally

LET_7 = "TGAGGTAGTAGGTTGTATAGTT"

AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1 names": lambda text: text.replace("seq_", "séq_").encode("latin-1"),
    "rna in lower case": lambda text: text.replace("T", "U").lower().encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "comment": lambda text: f"# from leaves\n{text}".encode(),
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", 1500)
    monkeypatch.setattr(library, "SAMPLE_READS", 300)
    monkeypatch.setattr(tally, "MIN_BACKLOG", 10)


@pytest.fixture
def files(tmp_path, genome, inserts):
    """The library in each format."""
    return [
        write_fastq(tmp_path / "a.fastq", raw_reads(inserts, KITS["truseq"])),
        write_collapsed(tmp_path / "b.fa", inserts),
        write_alignments(tmp_path / "c.bam", numbered(trimmed_reads(inserts)), genome),
        write_alignments(tmp_path / "d.sam", collapsed(inserts), genome),
    ]


def test_words_keep_lengths_apart_and_leave_out_n(tmp_path, holds):
    inserts = Counter({base * length: length + 1 for base in "AT" for length in range(36)})
    inserts |= {LET_7: 3, LET_7[:-1] + "N": 2}
    holds(write_fastq(tmp_path / "a.fq", trimmed_reads(inserts)), inserts)


def test_ambiguous_bases_are_n(tmp_path, holds):
    path = write_fastq(tmp_path / "a.fq", [LET_7, LET_7 + ".", LET_7 + "r"])
    holds(path, {LET_7: 1, LET_7 + "N": 2})


@pytest.mark.parametrize("threads", [1, 2])
def test_blocks_and_threads_change_nothing(files, inserts, holds, small_blocks, threads):
    for path in files:
        holds(path, inserts, threads=threads)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed(tmp_path, inserts, holds, suffix):
    assert holds(write_collapsed(tmp_path / f"leaf.fa.{suffix}", inserts), inserts).name == "leaf"


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
def test_files_as_people_save_them(tmp_path, inserts, holds, small_blocks, save):
    inserts = inserts + Counter({"": 5})
    rng = random.Random(0)
    fasta = fastq = ""
    for name, read in collapsed(inserts):
        fasta += f">{name}\n{read[:12]}\n{read[12:]}\n"
        fastq += f"@{name}\n{read}\n+{name}\n{''.join(rng.choices('@+>#', k=len(read)))}\n"
    for text in fasta, fastq:
        (tmp_path / "a").write_bytes(save(text))
        holds(tmp_path / "a", inserts)


def test_pipes_are_read_once(tmp_path, files, inserts, holds):
    os.mkfifo(pipe := tmp_path / "pipe")
    for path in files:
        writer = threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()])
        writer.start()
        holds(pipe, inserts)
        writer.join()


def test_standard_input_needs_no_slow_import(files, inserts):
    script = (
        "import sys; from scanner.formats.libraries import read_libraries;"
        "(library,) = read_libraries(['-']);"
        "print(library.name, library.reads, {'numba', 'jax', 'pysam'} & set(sys.modules))"
    )
    piped = gzip.compress(files[0].read_bytes())
    output = subprocess.check_output([sys.executable, "-c", script], input=piped, timeout=120)
    assert output.decode() == f"stdin {inserts.total()} set()\n"


def test_names_are_unique(tmp_path):
    names = ["a/leaf.fq.gz", "b/leaf.FASTQ", "a/leaf_2.fa", "a/day.1.fastq.txt", "a/.fa"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_fastq(tmp_path / name, [LET_7])
    libraries = read_libraries([tmp_path / name for name in names])
    assert [each.name for each in libraries] == ["leaf", "leaf_3", "leaf_2", "day.1", ".fa"]


def test_progress_counts_reads(files, inserts, small_blocks):
    calls = []
    read_libraries(files[:1], progress=lambda task, done, total: calls.append(done))
    assert len(calls) > 1 and calls == sorted(calls) and calls[-1] == inserts.total()


def test_a_file_given_twice_or_missing_is_found_first(tmp_path):
    empty = write_text(tmp_path / "a.fq", "")
    (tmp_path / "link.fq").symlink_to(empty)
    for paths in [empty, tmp_path / "link.fq"], ["-", "-"]:
        with pytest.raises(UsageError, match="given twice"):
            read_libraries(paths)
    with pytest.raises(DataError, match=r"cannot read .*missing"):
        read_libraries([empty, tmp_path / "missing"])


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("@HD\tVN:1.6\n", "empty"),
        (f">a_x0\n{LET_7}\n", "every count is 0"),
        (f">a\n{'N' * 22}\n", "full of N"),
        (">a\nACGT\n", "adapter dimers"),
        (">chr1\n" + "ACGT" * 1000, "genome"),
        (">chr1\n" + "ACGT\n" * 500_000, "genome"),
        (">p\nMKVLAAGIEF\n", "read 1: 'L' is not a base"),
        (f">a\n{LET_7}>b\n{LET_7}\n", "joined without a newline"),
        ("# Title: run\n>1_2_3_F3\nT0123012301230123.1230\n", "colour space"),
        ("@a\nT01230123012301\n+\nIIIIIIIIIIIIII\n", "colour space"),
        ("@a\nT01230123012301\n+\n!IIIIIIIIIIIIII\n", "colour space"),
        (f"@a\n{LET_7}\n+\n{'I' * 22}\n@b\n{LET_7}\n+\nIII", "read 2: .* truncated"),
        (f"@a\n{LET_7}\n+\n{'I' * 22}\n@b\nTGAG", "read 2: .* truncated"),
        ("<!DOCTYPE html>\n<html>", "HTML"),
        (f"sequence\tcount\n{LET_7}\t12\n", "table of sequences"),
        ("CRAM\3\0", "samtools view"),
        ("NCBI.sra\0\0", "fasterq-dump"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_is_not_small_rna_is_refused(tmp_path, refused, text, cause):
    refused(write_text(tmp_path / "a", text), cause)


def test_a_folder_and_a_cut_download_are_refused(tmp_path, inserts, refused):
    refused(tmp_path, "directory")
    path = write_fastq(tmp_path / "a.fq.gz", trimmed_reads(inserts))
    path.write_bytes(path.read_bytes()[:-1000])
    refused(path, "truncated", threads=2)


def test_mrna_seq_is_refused_from_its_first_reads(tmp_path, refused, small_blocks):
    rng = random.Random(0)
    transcript = random_dna(rng, 20_000)
    inserts = Counter(transcript[start:][: rng.randint(60, 300)] for start in range(0, 19_000, 9))
    reads = raw_reads(inserts, KITS["nebnext"], 100) * 15
    path = write_fastq(tmp_path / "a.fq", reads)
    path.write_bytes(path.read_bytes()[:-9])  # a fault that is never reached
    refused(path, "mRNA-seq", threads=2)
    refused(write_alignments(tmp_path / "a.bam", numbered(reads)), "mRNA-seq")


def test_a_raw_library_of_dimers_is_refused(tmp_path, refused):
    reads = raw_reads(Counter({"": 2000}), KITS["truseq"])
    refused(write_fastq(tmp_path / "a.fq", reads), "adapter dimers")


def test_a_file_may_start_with_its_shortest_reads(tmp_path, inserts, holds, small_blocks):
    inserts = inserts + Counter({"ACGTACGTACGT": 1000})
    holds(write_fasta(tmp_path / "a.fa", numbered(sorted(inserts.elements(), key=len))), inserts)


def test_any_bytes_give_a_library_or_one_line(tmp_path, files, capfd):
    rng = random.Random(0)
    seeds = [path.read_bytes() for path in files]
    seeds[2] = gzip.decompress(seeds[2])
    outcomes = Counter()
    for _ in range(600):
        data = rng.choice(seeds)
        data = bytearray(data[: data.find(b"\n", rng.randrange(2000)) + 1 or 2000])
        for _ in range(rng.choice([0, 1, 1, 2, 20])):
            start = rng.randrange(len(data) + 1) if rng.random() < 0.9 else 0
            patch = rng.choice(
                [rng.randbytes(rng.randrange(5)), *(bytes([b]) for b in b"\n\t @>+0")]
            )
            data[start : start + rng.choice([0, 1, 4, 100])] = patch
        (tmp_path / "any").write_bytes(data)
        try:
            (result,) = read_libraries([tmp_path / "any"])
        except DataError as error:
            assert len(str(error).splitlines()) == 1 and len(str(error)) < 600
            outcomes["refused"] += 1
        else:
            assert 0 < result.sized <= result.reads >= result.counts.sum() > 0
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 100
    assert capfd.readouterr() == ("", "")
