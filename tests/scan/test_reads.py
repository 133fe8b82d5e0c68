"""Read support, on reads simulated from the known genes of the fly example."""

from collections import Counter
from dataclasses import replace

import pysam
import pytest
from example_hits import example_scan

from scanner.errors import DataError, UsageError
from scanner.formats.gff import read_scan
from scanner.formats.reads import check_reads
from scanner.hits import ReadSupport
from scanner.scan.support import add_support, support_of


@pytest.fixture(scope="module")
def scan(fly_fa, fly_bed):
    return example_scan(fly_fa, fly_bed)


@pytest.fixture
def hit(scan):
    """A stem of 28 pairs and a loop of 10, with 2 free bases at its 3' end."""
    structure = "(" * 28 + "." * 10 + ")" * 28 + ".."
    model = scan.hits[0]
    end = model.start + len(structure)
    arms = model.arms[0], replace(model.arms[1], start=end - 22, end=end)
    return replace(model, end=end, sequence="A" * 68, structure=structure, arms=arms)


def write_bam(path, lengths, reads):
    """Each read is a name, a start, an end and a flag, on the first sequence."""
    names, sizes = list(lengths), list(lengths.values())
    with pysam.AlignmentFile(path, "wb", reference_names=names, reference_lengths=sizes) as bam:
        for name, start, end, flag in sorted(reads, key=lambda read: read[1]):
            read = pysam.AlignedSegment()
            read.query_name, read.flag, read.cigarstring = name, flag, f"{end - start}M"
            read.reference_id, read.reference_start = 0, start
            bam.write(read)
    pysam.index(str(path))
    return path


def arm_reads(hit, counts=(5, 30), name="read", flag=0):
    flag ^= 16 * (hit.strand == "-")
    pairs = zip(hit.arms, counts, strict=True)
    return [(name, arm.start, arm.end, flag) for arm, count in pairs for _ in range(count)]


@pytest.mark.parametrize(
    ("pile", "expected"),
    [
        ({(0, 22): 5, (46, 68): 27, (47, 68): 3}, (5, 30, 1, 0.9, True)),
        ({(4, 26): 5, (42, 64): 30}, (5, 30, 1, 1, True)),  # not where the arms were predicted
        ({(0, 22): 5, (46, 68): 30, (23, 45): 99}, (5, 30, 1, 1, True)),  # the loop is no arm
        ({(46, 68): 900}, (0, 900, 0, 1, False)),
        ({(0, 22): 3, (46, 68): 3}, (3, 3, 1, 1, False)),
        ({(0, 22): 30, (44, 66): 30}, (30, 30, 1, 1, False)),  # blunt ends
        ({(0, 26): 30, (46, 68): 30}, (30, 30, 1, 1, False)),  # 6 nt over at the loop's end
        ({(0, 22): 5, **{(i, 68): 10 for i in range(46, 50)}}, (5, 40, 1, 0.25, False)),
        ({}, (0, 0, 0, 0, False)),
    ],
)
def test_criteria(hit, pile, expected):
    assert support_of(hit, Counter(pile)) == ReadSupport(*expected)


def test_known_genes_are_supported_on_both_strands_and_keep_their_scores(tmp_path, scan):
    reads = [read for hit in scan.hits for read in arm_reads(hit)]
    result = add_support(scan, [write_bam(tmp_path / "a.bam", scan.lengths, reads)])
    assert {(x.support.reads_5p, x.support.reads_3p) for x in result.hits} == {(5, 30)}
    assert {x.strand for x in result.hits if x.support.supported} == {"+", "-"}
    assert tuple(replace(x, support=None) for x in result.hits) == scan.hits


def test_libraries_are_pooled_and_other_reads_left_out(tmp_path, scan):
    hit = scan.hits[1]
    others = [
        *arm_reads(hit, flag=16),  # antisense
        *arm_reads(hit, flag=0x200),
        ("long", hit.start, hit.start + 30, 16),
    ]
    plain = write_bam(tmp_path / "a.bam", scan.lengths, arm_reads(hit) + others)
    renamed = {name.removeprefix("chr"): length for name, length in scan.lengths.items()}
    collapsed = write_bam(tmp_path / "b.bam", renamed, arm_reads(hit, (1, 2), "seq_7_x100"))
    check_reads([plain, collapsed], scan.lengths)
    support = add_support(scan, [plain, collapsed]).hits[1].support
    assert (support.reads_5p, support.reads_3p) == (105, 230)


def test_refusals(tmp_path, scan, fly_fa, capfd):
    def refusal(*paths):
        with pytest.raises((DataError, UsageError)) as error:
            check_reads(paths, scan.lengths)
        return str(error.value)

    path = tmp_path / "a.bam"
    assert "no such file" in refusal(path)
    assert "is not BAM" in refusal(fly_fa)
    assert "it has scaffold_1" in refusal(write_bam(path, {"scaffold_1": 900}, []))
    assert "has 900 bases" in refusal(write_bam(path, dict.fromkeys(scan.lengths, 900), []))
    write_bam(path, scan.lengths, arm_reads(scan.hits[0]))
    assert "given twice" in refusal(path, path)
    (tmp_path / "a.bam.bai").unlink()
    assert "has no index" in refusal(path)
    path.write_bytes(path.read_bytes()[:-40])
    assert "truncated" in refusal(path)
    assert capfd.readouterr().err == ""


def test_scan_with_reads(tmp_path, mirscan, scan, fly_fa):
    reads = [read for hit in scan.hits for read in arm_reads(hit)]
    bam = write_bam(tmp_path / "a.bam", scan.lengths, reads)
    mirscan(fly_fa, "--reads", bam, "-o", tmp_path / "hits.gff")
    supported = [x for x in read_scan(tmp_path / "hits.gff").hits if x.support.supported]
    assert len(supported) >= 3
    assert {(x.support.reads_5p, x.support.reads_3p) for x in supported} == {(5, 30)}
