"""One reader for GFF3, GTF and BED: what it gives, and that no bytes can break it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.errors import DataError
from scanner.evaluate.known import load_ignored, load_known
from scanner.formats.annotations import read_annotation, read_calls
from scanner.formats.rows import Rows

GFF3 = """##gff-version 3
##sequence-region a 1 900
a\t.\tregion\t1\t900\t.\t+\t.\tID=a;Name=2R;Is_circular=true
a\t.\tpre_miRNA\t11\t90\t0.5\t-\t.\tID=h; Name=x%3By z;rank=1
a\t.\tmiRNA\t11\t32\t.\t-\t.\tDerives_from=h
"""
GTF = 'a\t.\tgene\t11\t90\t.\t-\t.\tgene_id "g;1"; gene_type "miRNA"; level 2; note "a=b";\n'
BED = "a\t10\t90\tx\t0\t-\t20\t80\t0\t2\t15,20,\t0,60,\n"
TRUTH = "a\t10\t90\tx\t0\t-\tgene\town\t10,70\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def test_gff3(saved):
    region, hairpin, _ = rows = Rows(saved(GFF3))
    assert region.is_whole_sequence and not hairpin.is_whole_sequence
    assert hairpin[:5] == ("a", 10, 90, "-", "pre_miRNA")
    assert (hairpin.score(), hairpin.tags()) == (0.5, {"id": "h", "name": "x;y z", "rank": "1"})
    assert (rows.aliases, rows.header.circular) == ({"a": ["2R"]}, ["a"])


def test_gtf(saved):
    tags = {"gene_id": "g;1", "gene_type": "miRNA", "level": "2", "note": "a=b"}
    quoted = GTF.replace('"', '""').replace("gene_id", '"gene_id').replace("\n", '"\n')
    for content in (GTF, GTF.replace("\t", " "), quoted):
        assert [row.tags() for row in Rows(saved(content * 2))] == [tags, tags]


def test_bed12(saved):
    (row,) = Rows(saved(BED))
    assert (row.type, row.cell(3), row.thick()) == ("", "x", (20, 80))
    assert row.blocks() == [(10, 25), (70, 90)]


def test_a_name_that_starts_with_a_hash_is_told_from_a_comment(saved):
    path = saved("#chrom\tstart\tend\n#c\t1\t90\n#a\t1\t90\n# b\t1\t90\na\t1\t90\ntrack\t1\t90\n")
    assert [x.seqid for x in Rows(path)] == ["a", "track"]
    assert [x.seqid for x in Rows(path, {"#c"})] == ["#c", "a", "track"]
    assert [x.seqid for x in read_calls(path).loci] == ["#c", "a", "track"]


_junk = st.binary(max_size=5) | st.sampled_from(
    [x.encode() for x in ("\t", "\n", "#", "-", '"', "²", "٣", "e9", "9" * 5000, "inf", "%", ">")]
)


@pytest.mark.parametrize("sample", [GFF3, GTF * 2, BED, TRUTH, ""], ids=range(5))
@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), _junk), min_size=1, max_size=3))
def test_any_bytes_give_loci_or_one_line(saved, sample, edits):
    data = sample.encode()
    for where, cut, junk in edits:
        at = int(where * len(data))
        data = data[:at] + junk + data[at + cut :]
    path = saved(data)
    try:
        assert all(x.start <= x.end for x in read_annotation(path).loci)
    except DataError as error:
        assert str(path) in str(error) and "\n" not in str(error)
    for load in (load_known, load_ignored):
        with suppress(DataError):
            assert all(x.seqid == "a" for x in load(path, {"a": 900}))
