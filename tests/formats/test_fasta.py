"""Untidy FASTA reads as the clean file does, and what is not FASTA is refused with its cause."""

import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import tarfile
import threading
import tracemalloc

import pysam
import pytest
from Bio import SeqIO

from scanner.errors import DataError
from scanner.formats import fasta, text
from scanner.formats.fasta import read_records
from scanner.formats.text import read_lines
from scanner.genome import readers as genomes
from scanner.genome.readers import read_genome
from scanner.sequences import decode, to_dna

CLEAN = b">chr1 first\nACGTACGTAC\nGGTTNNAACC\n>chr2\nTTGACA\n"
EXPECTED = [("chr1", "ACGTACGTACGGTTNNAACC"), ("chr2", "TTGACA")]


def records_of(*paths):
    with read_genome(paths) as genome:
        spans = zip(genome.names, genome.offsets, genome.lengths, strict=True)
        return [(name, to_dna(decode(genome.codes(at, at + size)))) for name, at, size in spans]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="genome.fa"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


def tar(content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as file:
        member = tarfile.TarInfo("genome.fa")
        member.size = len(content)
        file.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def through_pipe(folder, content):
    path = folder / "pipe"
    os.mkfifo(path)

    def drip():
        with open(path, "wb", buffering=0) as pipe:
            for start in range(len(content)):
                pipe.write(content[start : start + 1])

    threading.Thread(target=drip, daemon=True).start()
    return path


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd]
UNTIDY = {
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "byte-order marks": CLEAN.replace(b">", b"\xef\xbb\xbf>"),
    "UTF-16": CLEAN.decode().encode("utf-16"),
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\n"),
    "spaces": CLEAN.replace(b"GT", b"G \t\xc2\xa0T").replace(b"\n", b" \n  "),
    "one line": CLEAN.replace(b"AC\nGG", b"ACGG"),
    "no last newline": CLEAN.rstrip(),
    "space before the name": CLEAN.replace(b">", b"> "),
    "any bytes in a description": CLEAN.replace(b"first", bytes(range(14, 256)) + b"\0\v\f"),
    "long description": CLEAN.replace(b"first", b"a>b " * 200_000),
    "comments": b"# made by hand\n" + CLEAN.replace(b"\nGG", b"\n; 5' > 3'\nGG"),
    "lower case": CLEAN.lower(),
    "U for T": CLEAN.replace(b"T", b"U"),
    "IUPAC": CLEAN.replace(b"NN", b"Bx"),
    "5' and 3'": CLEAN.replace(b"\nACGT", b"\n5'-ACGT").replace(b"CC\n", b"CC-3'\n"),
    "typeset 5' and 3'": CLEAN.replace(b"TTGACA", "5\u2032 \u2013 TTGACA 3\u2019 ".encode()),
    "gzip members": gzip.compress(CLEAN[:7]) + gzip.compress(CLEAN[7:]),
}


@pytest.mark.parametrize("block_size", [1, 7, fasta.BLOCK_SIZE])
@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_file_reads_as_the_clean_one(saved, monkeypatch, kind, block_size):
    if kind != "long description":
        monkeypatch.setattr(fasta, "BLOCK_SIZE", block_size)
    assert records_of(saved(UNTIDY[kind])) == EXPECTED


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS])
def test_compression_is_told_by_content_in_a_file_or_a_pipe(saved, tmp_path, compress):
    assert records_of(saved(compress(CLEAN), "misnamed.fa.gz")) == EXPECTED
    assert records_of(through_pipe(tmp_path, compress(CLEAN))) == EXPECTED


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_file_cut_short_or_damaged_is_refused(saved, compress):
    whole = compress(CLEAN)
    for length in range(6, len(whole)):
        with pytest.raises(DataError, match=r"genome.fa is (truncated|damaged)"):
            read_genome([saved(whole[:length])])
    with pytest.raises(DataError, match=r"genome.fa is (truncated|damaged)"):
        read_genome([saved(whole[:20] + bytes(8) + whole[28:])])


def test_bgzip_cut_between_blocks_is_refused(saved, tmp_path):
    packed = tmp_path / "genome.fa.gz"
    pysam.tabix_compress(str(saved(CLEAN)), str(packed))
    assert records_of(packed) == EXPECTED
    cut = packed.read_bytes()[:-28]
    assert gzip.decompress(cut) == CLEAN
    for path in saved(cut), through_pipe(tmp_path, cut):
        with pytest.raises(DataError, match="is truncated"):
            read_genome([path])


REFUSED = {
    b"": "is empty",
    b"\n \n": "is empty",
    b">a\n>b\n": "no sequence",
    b">a\nAC\n>b\nAC\n\n>a other\nAC\n": r"line 6: the name 'a' is repeated .*genome.fa, line 1",
    b"\nACGT\n>a\nACGT\n": "line 2: no header",
    b">p\nMKVLAAGIVE\n": "line 2: 'L' is not a base; is this protein",
    b"@read\nACGT\n+\nII>I\n": "line 1: this is FASTQ",
    b">a\nACGT\n@read\nACGT\n": "line 3: .*FASTQ",
    b"<!DOCTYPE html>\n<html>404</html>": "line 1: this is an HTML",
    b">a\r\nACGT\r\nACGT>b\r\nACGT\r\n": "line 3: .*joined without a newline",
    b">a\nAC--GT\n": "line 2: .*alignment",
    b">a\n3'-ACGT-5'\n": "line 2: .*from 5' to 3'",
    b">a\n5'-AC-3' 5'-GT-3'\n": "line 2: .* is not a base",
    b">a\n1 ACGT\n": "line 2: .*numbers",
    b">a\nACGT\n\0\0\0": "line 3: .*damaged",
    b">a\nACGT\n> \nACGT\n": "line 3: the header has no name",
    b">" + b"a" * 1001 + b"\nACGT\n": "line 1: the name is longer than the limit of 1,000",
    b"##gff-version 3\nchr1\tx\tgene\t1\t9\n": "line 2: .*GFF or BED",
    b"PK\x03\x04rest": "zip archive",
    tar(CLEAN): "tar archive",
    CLEAN.decode().encode("utf-16")[:-1]: "not valid text",
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.items(), ids=REFUSED.values())
def test_bad_file_is_refused_with_file_line_and_cause(saved, content, cause):
    with pytest.raises(DataError, match=f"genome.fa.*{cause}") as refusal:
        read_genome([saved(content)])
    assert "\n" not in str(refusal.value)


def test_missing_file_and_folder_are_refused(tmp_path):
    with pytest.raises(DataError, match=r"cannot read .*absent.fa: No such file"):
        read_genome([tmp_path / "absent.fa"])
    with pytest.raises(DataError, match="Is a directory"):
        read_genome([tmp_path])


def test_several_files_are_one_genome(saved):
    first, second = saved(CLEAN.rstrip(), "a.fa"), saved(gzip.compress(b">chr3\nAA"), "b.fa.gz")
    assert records_of(first, second) == [*EXPECTED, ("chr3", "AA")]
    with pytest.raises(DataError, match=r"c.fa, line 2: .*first at .*a.fa, line 4"):
        read_genome([second, first, saved(b"\n>chr2\nAA\n", "c.fa")])


def test_names_are_never_changed(saved):
    names = [b"gi|5|ref|NC_1.1|", b"a:1-5", b"#1%20;x=y,z", b"<b>", "chré".encode(), b"chr\xe9"]
    found = records_of(saved(b"".join(b">%s about\nAC\n" % name for name in names)))
    assert [name.encode(errors="surrogateescape") for name, _ in found] == names


def test_record_limit(saved, monkeypatch):
    monkeypatch.setattr(genomes, "MAX_RECORDS", 2)
    assert records_of(saved(CLEAN)) == EXPECTED
    with pytest.raises(DataError, match="line 6: more sequences than the limit of 2"):
        read_genome([saved(CLEAN + b">chr3\nA\n")])


def test_a_pasted_hairpin_loses_its_end_marks(saved):
    assert list(read_records(saved(b">a\n5'-UGUC-3'\n"))) == [("a", "UGUC")]
    with genomes.genome_from_records([("a", "5\u2032-UGUC-3\u2032")]) as genome:
        assert decode(genome.codes(0, genome.size)) == "UGUC"


def test_hairpin_files_keep_every_record_up_to_a_length(saved):
    path = saved(b">a\nacgu\nRY\n>empty\n>a\nGG\n>last")
    assert list(read_records(path, 6)) == [
        ("a", "acguRY"),
        ("empty", ""),
        ("a", "GG"),
        ("last", ""),
    ]
    with pytest.raises(DataError, match="line 1: a is longer than the limit of 5 nt"):
        list(read_records(path, 5))


def test_memory_follows_neither_line_nor_record_length(saved):
    path = saved(b">a " + b"x" * 20_000_000 + b"\n" + b"ACGT" * 5_000_000)
    tracemalloc.start()
    try:
        with read_genome([path]) as genome:
            assert genome.bases == 20_000_000
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_lines_are_numbered_and_limited(saved, monkeypatch):
    path = saved(gzip.compress(b"\xef\xbb\xbfa\r\n\rb\xff\fc\nlast"))
    assert list(read_lines(path)) == [(1, "a"), (2, ""), (3, "b\udcff\fc"), (4, "last")]
    monkeypatch.setattr(text, "MAX_LINE_LENGTH", 4)
    with pytest.raises(DataError, match="line 2: the line is longer"):
        list(read_lines(saved(b"four\nfive!\n")))


def random_fasta(rng):
    lines = []
    for number in range(rng.randint(1, 5)):
        lines.append(f">{rng.choice(['', ' '])}s{number}" + "".join(rng.choices("a>;#| \t", k=5)))
        for _ in range(rng.randint(0, 4)):
            lines.append("".join(rng.choices("ACGTacgtNRu ", k=rng.randint(0, 40))))
    return "\n".join(lines) + rng.choice(["", "\n"])


def test_random_files_read_as_biopython_reads_them(saved, monkeypatch):
    rng = random.Random(1)
    monkeypatch.setattr(fasta, "MAX_NAME_LENGTH", 8)  # so that blocks end inside lines
    for _ in range(500):
        monkeypatch.setattr(fasta, "BLOCK_SIZE", rng.randint(1, 60))
        content = random_fasta(rng)
        expected = [(r.id, str(r.seq)) for r in SeqIO.parse(io.StringIO(content), "fasta")]
        path = saved(content.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode())
        assert list(read_records(path)) == expected


def test_corrupted_files_fare_the_same_at_any_block_size(saved, monkeypatch):
    def outcome(path, block_size):
        monkeypatch.setattr(fasta, "BLOCK_SIZE", block_size)
        try:
            return list(read_records(path))
        except DataError as error:
            return str(error).partition(": ")[0]  # the file and the line

    rng = random.Random(2)
    monkeypatch.setattr(fasta, "MAX_NAME_LENGTH", 20)
    refused = 0
    for _ in range(1000):
        content = bytearray(random_fasta(rng).encode())
        for _ in range(rng.randint(1, 3)):
            content[rng.randrange(len(content))] = rng.choice(b">;\n\r \0\xff@E")
        path = saved(content)
        whole = outcome(path, 10_000)
        assert outcome(path, rng.randint(1, 30)) == whole
        refused += isinstance(whole, str)
    assert 100 < refused < 900
