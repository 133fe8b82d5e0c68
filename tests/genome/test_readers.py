"""The spool, the formats that Biopython reads, and regions."""

import gzip
import io
import random
import re
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from scanner.api.sources import open_source
from scanner.errors import DataError, MirscanError, UsageError
from scanner.formats.text import MAX_LINE_LENGTH
from scanner.genome import databanks, readers, spool, twobit
from scanner.genome.readers import genome_from_records, read_genome
from scanner.genome.regions import resolve_regions
from scanner.progress import silent
from scanner.sequences import decode, encode, reverse_complement

RECORDS = {"AB000001.2": "ACGTTGCAnnnnNNacgtGGA" * 9, "scaffold_2": "ttGACCA" * 11}
MEANINGS = dict(zip("ACGTURYKMSW", [*"ACGUU", "AG", "CU", "GU", "AC", "CG", "AU"], strict=True))


def check_spool(genome, records, rng):
    """Hold a genome against the plain text of its records."""
    spooled = [s + s[: min(spool.OVERHANG, len(s) - 1)] * circular for _, s, circular in records]
    whole = "".join(sequence for _, sequence, _ in records).upper()
    assert list(zip(genome.names, genome.lengths, genome.circular, strict=True)) == [
        (name, len(sequence), circular) for name, sequence, circular in records
    ]
    assert genome.extents.tolist() == list(map(len, spooled))
    assert genome.size == len("N".join(spooled))
    assert genome.bases == len(re.findall("[ACGTURYKMSW]", whole))
    assert genome.unsure == len(re.findall("[RYKMSW]", whole))
    assert genome.masked_bases == sum(len(re.findall("[acgtu]", x[1])) for x in records)
    padded = "N" * 10 + "N".join(spooled) + "N" * 300
    for _ in range(20):
        start = rng.randint(-10, 130)
        end = start + rng.randint(0, 100)
        letters = padded[start + 10 : end + 10]
        alleles = zip(*(decode(genome.codes(start, end, x)) for x in (0, 1)), strict=True)
        assert [set(x) for x in alleles] == [set(MEANINGS.get(x, "N")) for x in letters.upper()]
        assert genome.masked(start, end).tolist() == [x in "acgtunbx" for x in letters]
    for record, sequence in enumerate(spooled):
        for position in range(len(sequence)):
            assert genome.locate(genome.offsets[record] + position) == (record, position)


def test_any_span_of_the_spool_equals_the_input(monkeypatch):
    rng = random.Random(0)
    letters = "ACGTUNRYKMSWBXacgtunrwbx"
    for _ in range(100):
        monkeypatch.setattr(spool, "_BUFFER_SIZE", rng.randint(1, 50))
        monkeypatch.setattr(spool, "OVERHANG", rng.randint(1, 30))
        monkeypatch.setattr(readers, "BLOCK_SIZE", rng.randint(1, 30))
        records = [
            (name, "".join(rng.choices(letters, k=rng.randint(0, 30))), rng.random() < 0.4)
            for name in "abcd"
        ]
        with genome_from_records(records) as genome:
            check_spool(genome, records, rng)


@pytest.mark.parametrize("allele", [0, 1])
def test_unsure_bases_read_alike_on_both_strands(allele):
    with genome_from_records([("a", "ARKGY"), ("b", "RCMYT")]) as genome:
        forward, reverse = genome.codes(0, 5, allele), genome.codes(6, 11, allele)
    assert decode(reverse_complement(forward)) == decode(reverse)


@pytest.mark.parametrize("kind", ["genbank", "embl", "records", "dict"])
def test_a_circle_is_followed_by_its_start(tmp_path, kind):
    sequence = "".join(random.Random(0).choices("ACGT", k=1500))
    records = [
        SeqRecord(Seq(sequence), x, x, annotations={"molecule_type": "DNA", "topology": x})
        for x in ("circular", "linear")
    ]
    source = {"records": records, "dict": SeqIO.to_dict(records)}.get(kind, tmp_path / "genome")
    if kind in ("genbank", "embl"):
        SeqIO.write(records, source, kind)
    with open_source(source, silent) as genome:
        assert genome.circular.tolist() == [True, False]
        assert (genome.lengths.tolist(), genome.bases) == ([1500, 1500], 3000)
        expected = encode(sequence + sequence[:1000] + "N" + sequence)
        assert genome.codes(0, genome.size).tolist() == expected.tolist()


def test_fasta_headers_mark_circles(tmp_path):
    circles = ["[organism=x] [topology=circular]", "length=4 depth=1.00x circular=true"]
    lines = ["[topology=linear]", "circular=false", "a circular RNA's gene", ""]
    text = "".join(f">s{n} {note}\nACGT\n" for n, note in enumerate(circles + lines))
    (tmp_path / "genome").write_text(text)
    with read_genome([tmp_path / "genome"]) as genome:
        assert genome.extents.tolist() == [7, 7, 4, 4, 4, 4]


def test_threads_read_at_once():
    sequence = "".join(random.Random(0).choices("ACGT", k=5000))
    with genome_from_records([("a", sequence)]) as genome, ThreadPoolExecutor(4) as threads:
        spans = threads.map(lambda start: genome.codes(start, start + 5), range(0, 5000, 5))
        assert b"".join(spans) == encode(sequence).tobytes()


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([("a", "AC"), ("a", "GT")], "record 2: the name 'a' is repeated .first at record 1"),
        ([("a", "MEEP")], "record a: 'E' is not a base"),
        ([("a b", "AC")], "one word"),
    ],
)
def test_records_in_memory_are_checked(records, cause):
    with pytest.raises(DataError, match=cause):
        genome_from_records(records)


def two_bit(records, version=0, order="<"):
    """UCSC's format, which Biopython reads but does not write."""

    def blocks(pattern, sequence):
        runs = list(re.finditer(pattern, sequence))
        numbers = [len(runs), *(run.start() for run in runs), *(len(run[0]) for run in runs)]
        return struct.pack(f"{order}{len(numbers)}I", *numbers)

    offset = struct.Struct(order + ("Q" if version else "I"))
    index, data = struct.pack(f"{order}4I", 0x1A412743, version, len(records), 0), b""
    first = len(index) + sum(1 + len(name) + offset.size for name in records)
    for name, sequence in records.items():
        index += bytes([len(name)]) + name.encode() + offset.pack(first + len(data))
        digits = sequence.upper().translate(str.maketrans("TCAGN", "01230")) + "000"
        data += struct.pack(f"{order}I", len(sequence)) + blocks("[Nn]+", sequence)
        data += blocks("[a-z]+", sequence) + bytes(4)
        data += bytes(int(digits[at : at + 4], 4) for at in range(0, len(sequence), 4))
    return index + data


@pytest.mark.parametrize(("version", "order"), [(0, "<"), (0, ">"), (1, "<"), (1, ">")])
def test_two_bit_of_either_version_and_byte_order(tmp_path, monkeypatch, version, order):
    rng = random.Random(0)
    for _ in range(30):
        monkeypatch.setattr(twobit, "BLOCK_SIZE", 4 * rng.randint(1, 9))
        records = {x: "".join(rng.choices("ACGTNacgtn", k=rng.randint(1, 40))) for x in "abc"}
        (tmp_path / "genome").write_bytes(two_bit(records, version, order))
        with read_genome([tmp_path / "genome"]) as genome:
            check_spool(genome, [(*x, False) for x in records.items()], rng)
    if not version:
        assert {x.id: str(x.seq) for x in SeqIO.parse(tmp_path / "genome", "twobit")} == records


def test_two_bit_of_an_unknown_version_is_refused(tmp_path):
    (tmp_path / "genome").write_bytes(two_bit(RECORDS, 2))
    with pytest.raises(DataError, match=r"2bit of version 2.*twoBitToFa"):
        read_genome([tmp_path / "genome"])


def encoded(kind, tmp_path):
    if kind == "2bit":
        return two_bit(RECORDS)
    notes = {"molecule_type": "DNA"}
    records = [SeqRecord(Seq(s), name, "locus", annotations=notes) for name, s in RECORDS.items()]
    SeqIO.write(records, tmp_path / "written", kind)
    return (tmp_path / "written").read_bytes()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", ["genbank", "embl", "2bit"])
def test_other_formats_give_the_same_genome(tmp_path, kind, pack):
    (tmp_path / "genome").write_bytes(pack(encoded(kind, tmp_path)))
    letters = "N".join(RECORDS.values())
    with read_genome([tmp_path / "genome"]) as genome:
        assert genome.names == list(RECORDS)
        assert genome.codes(0, genome.size).tolist() == encode(letters).tolist()
        # Flat files are lower case by convention, which is no masking.
        masked = [kind == "2bit" and letter.islower() for letter in letters]
        assert genome.masked(0, genome.size).tolist() == masked


@pytest.mark.parametrize("kind", ["genbank", "embl", "2bit"])
def test_other_formats_cut_short_are_refused(tmp_path, kind):
    whole = encoded(kind, tmp_path)
    for length in range(8, len(whole) - 1):
        (tmp_path / "genome").write_bytes(whole[:length])
        if not whole[:length].rstrip().endswith(b"//"):  # which is a whole file of one record
            with pytest.raises(DataError, match="genome"):
                read_genome([tmp_path / "genome"])


def test_genbank_without_sequence_is_refused(tmp_path):
    head = encoded("genbank", tmp_path).partition(b"ORIGIN")[0]
    (tmp_path / "genome").write_bytes(head + b"CONTIG      join(AB000002.1:1..189)\n//\n")
    with pytest.raises(DataError, match=r"AB000001.2 has no sequence"):
        read_genome([tmp_path / "genome"])


@pytest.mark.parametrize("kind", ["genbank", "embl", "2bit"])
def test_other_formats_with_any_damage_give_a_genome_or_one_line(tmp_path, kind):
    rng, whole, refused = random.Random(0), encoded(kind, tmp_path), 0
    for _ in range(300):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            content[rng.randrange(len(content))] = rng.choice(b"\0\xff\n /;.1X")
        (tmp_path / "genome").write_bytes(content)
        try:
            with read_genome([tmp_path / "genome"]) as genome:
                assert all(name.split() == [name] for name in genome.names)
        except DataError as error:
            assert "genome" in str(error) and "\n" not in str(error)
            refused += 1
    assert 50 < refused < 300


GENBANK = """\
LOCUS       NT_000001                  8 bp    DNA     linear   INV 01-JAN-2020
ACCESSION   NT_00000{number}{region}
VERSION     NT_00000{number}.1
FEATURES             Location/Qualifiers
ORIGIN
        1 acgtacgt
//
"""
SUBMISSION = """\
ID   XXX; {version}; linear; genomic DNA; XXX; XXX; 8 BP.
AC   XXX;
AC * _{name}
SQ   Sequence 8 BP;
     acgtacgt         8
//
"""
RELEASE = "GBINV1.SEQ          Genetic Sequence Data Bank\n  January 15 2020\n\n   1 loci\n\n"
ONE, TWO = (GENBANK.format(number=number, region="") for number in (1, 2))
FLAT_FILES = {
    "slices": (
        GENBANK.format(number=1, region=" REGION: 101..108")
        + GENBANK.format(number=1, region=" REGION: complement(101..108)"),
        ["NT_000001.1:101-108", "NT_000001.1:c108-101"],
    ),
    "a submission to ENA": (
        SUBMISSION.format(version="XXX", name="ctg1")
        + SUBMISSION.format(version="SV 1", name="c.2"),
        ["ctg1", "c.2"],
    ),
    "no-break spaces": ((ONE + TWO).replace(" a", "\xa0a"), ["NT_000001.1", "NT_000002.1"]),
    "release files, joined": (RELEASE + ONE + RELEASE + TWO, ["NT_000001.1", "NT_000002.1"]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", FLAT_FILES)
def test_flat_files_as_the_databanks_write_them(tmp_path, kind, encoding):
    text, names = FLAT_FILES[kind]
    (tmp_path / "genome").write_text(text, encoding)
    with read_genome([tmp_path / "genome"]) as genome:
        assert (genome.names, decode(genome.codes(0, genome.size))) == (names, "ACGUACGUNACGUACGU")


@pytest.mark.parametrize("text", [ONE[90:] + TWO, ONE + TWO[1:], ONE + ">a\nAC\n" + TWO, ONE + "x"])
def test_nothing_that_may_be_sequence_is_skipped_between_records(tmp_path, text):
    (tmp_path / "genome").write_text(text)
    with pytest.raises(DataError, match="expected LOCUS"):
        read_genome([tmp_path / "genome"])


def test_an_endless_genbank_line_is_refused_at_the_limit():
    text = io.StringIO(ONE.partition("acgt")[0] + "a" * 2 * MAX_LINE_LENGTH)
    with pytest.raises(
        DataError, match="x, line 6: the line is longer than the limit of 10,000,000"
    ):
        list(databanks.parse_flat_file(text, "x", "GenBank"))
    assert text.tell() < MAX_LINE_LENGTH + 1000


@pytest.fixture
def genome():
    with genome_from_records([("a", "A" * 2000), ("a:1-5", "C" * 10), ("none", "")]) as genome:
        yield genome


@pytest.mark.parametrize(
    ("specs", "spans"),
    [
        (["a"], [(0, 2000)]),
        (["a:1-5"], [(2001, 2011)]),
        (["a:1-5:2-3"], [(2002, 2004)]),
        (["a:1,001-1,500"], [(1000, 1500)]),
        (["a:1991-", "a:1995-9999"], [(1990, 2000)]),
        (["a:50-60", "a:1-10", "a:11-20", "a:12..13"], [(0, 20), (49, 60)]),
        (["none", "a:1-5"], [(2001, 2011)]),
    ],
)
def test_regions(genome, specs, spans):
    assert resolve_regions(specs, genome) == spans


def test_regions_without_sequence_are_refused(genome):
    with pytest.raises(DataError, match="hold no sequence"):
        resolve_regions(["none"], genome)


@pytest.mark.parametrize(
    ("spec", "error", "cause"),
    [
        ("chr1", DataError, "neither a file nor a sequence.*look like a, "),
        ("chr1:1-9", DataError, "no sequence 'chr1'"),
        ("a:2001-2005", DataError, "past the end"),
        ("a:0-9", UsageError, "counts from 1"),
        ("a:9-8", UsageError, "less than START"),
        ("a:1k-2k", UsageError, "NAME:START-END"),
    ],
)
def test_bad_regions(genome, spec, error, cause):
    with pytest.raises(error, match=cause):
        resolve_regions([spec], genome)


def test_bed_regions(genome, tmp_path):
    path = tmp_path / "regions.bed"
    path.write_bytes(b"track name=x\r\n#c\r\nchrom\tstart\tend\r\na:1-5\t0\t4\tx y\r\n\r\na 5 9")
    assert resolve_regions([str(path)], genome) == [(5, 9), (2001, 2005)]
    for content, cause in {
        "": "no regions",
        "a\t1\t2\nb\t1\t2": "line 2: the genome has no sequence 'b'",
        "a\t9\t2": "line 1: the end",
        "a\tsource\tgene\t1\t9": "line 1: the start must be a whole number",
    }.items():
        path.write_text(content)
        with pytest.raises(DataError, match=cause):
            resolve_regions([str(path)], genome)


def test_random_regions_lie_in_one_record_or_are_refused(genome):
    rng = random.Random(3)
    resolved = 0
    for _ in range(3000):
        spec = "a:" + "".join(rng.choices(["0", "1", "5", "20", "-", "-", ",", ":", "²"], k=4))
        try:
            ((start, end),) = resolve_regions([spec], genome)
        except MirscanError:
            continue
        assert 0 <= start < end <= 2000
        resolved += 1
    assert resolved > 50
