"""Reads, annotation, circles and other programs' additions, through every format."""

import csv
import io
import subprocess
from dataclasses import replace

import pytest
from made_up_scans import circular_scan, enriched, made_up_scan

from scanner.api import DataError, Result, UsageError, read_hits
from scanner.formats.fields import mature_name
from scanner.formats.output.tsv import FIRST_COLUMNS
from scanner.formats.profiles import profile_of

SCAN = Result.of(enriched(made_up_scan(6)))


def lines(scan, format, sort="rank"):
    Result.of(scan).write(stream := io.StringIO(), format, sort=sort)
    return stream.getvalue().splitlines()


@pytest.mark.parametrize("scan", [SCAN, Result.of(circular_scan())], ids=["enriched", "circular"])
@pytest.mark.parametrize("sort", ["position", "rank"])
def test_everything_reads_back_and_is_valid_gff3(tmp_path, scan, sort):
    scan.write(path := tmp_path / "hits.gff", sort=sort)
    assert read_hits(path) == scan
    assert read_hits(path).filter(top=3) == scan.filter(top=3)
    result = subprocess.run(["gt", "gff3validator", "-typecheck", "so", path], capture_output=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("hairpin", "mature"),
    [
        ("Dpu-mir-2-1", "Dpu-miR-2-1-5p"),
        ("Ath-MIR166a", "Ath-miR166a-5p"),
        ("mir-9", "miR-9-5p"),
        ("Dpu-bantam", "Dpu-bantam-5p"),
        ("mirscan-4", "mirscan-4-5p"),
    ],
)
def test_arms_are_named_in_the_fields_style(hairpin, mature):
    assert mature_name(hairpin, "5p") == mature


def test_names_show_in_every_format():
    assert f"ID={SCAN[0].id}-3p;Name=Dpu-miR-2-0-3p;" in "".join(lines(SCAN, "gff3"))
    assert lines(SCAN, "bed")[0].split("\t")[3] == "Dpu-mir-2-0"
    assert lines(SCAN, "fasta")[0] == ">Dpu-mir-2-0"
    assert lines(SCAN, "mature")[0] == ">Dpu-miR-2-0-5p"


def test_new_columns_come_last():
    row = list(csv.DictReader(lines(SCAN, "tsv"), delimiter="\t"))[1]
    assert tuple(row)[: len(FIRST_COLUMNS)] == FIRST_COLUMNS
    assert (row["name"], row["known"]) == ("Dpu-mir-2-1", "'=odd; name,1")
    assert (row["evidence_reads"], row["read_stacks"]) == ("1.25", "1-22:7,29-50:1")


def test_counts_have_a_row_an_arm_and_a_column_a_library():
    scan = replace(SCAN, hits=(SCAN[1], replace(SCAN[2], support=None)))
    first, second = (hit.id for hit in scan)
    assert lines(scan, "counts") == [
        *("id\twild type\t'=b", f"{first}-5p\t3\t4", f"{first}-3p\t1\t0"),
        *(f"{second}-5p\t0\t0", f"{second}-3p\t0\t0"),
    ]
    with pytest.raises(UsageError, match="scan with --reads"):
        lines(made_up_scan(), "counts")


def test_counts_must_match_the_libraries(tmp_path):
    replace(SCAN, libraries=SCAN.libraries[:1]).write(tmp_path / "hits.gff")
    with pytest.raises(DataError, match="one count for each #!library"):
        read_hits(tmp_path / "hits.gff")


def test_bed_splits_a_hit_at_the_origin(tmp_path):
    scan = circular_scan()
    rows = [x.split("\t") for x in lines(scan, "bed", "position")]
    assert len(rows) > len(scan.hits)
    assert all(0 <= int(x[1]) <= int(x[6]) <= int(x[7]) <= int(x[2]) <= 200 for x in rows)
    for hit in scan.hits:
        assert sum(int(x[2]) - int(x[1]) for x in rows if x[3] == hit.id) == len(hit.sequence)
    for name in ("a.bed.gz", "a.gff.gz"):
        Result.of(scan).write(tmp_path / name)
        assert subprocess.check_output(["tabix", tmp_path / name, "ring:1-30"])


def test_a_profile_records_the_weights():
    assert profile_of(SCAN, SCAN.cutoffs).weights == "0a1b2c"
