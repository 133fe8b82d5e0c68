"""GFF3 holds a whole scan, and other tools accept it."""

import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_scans import AWKWARD_NAMES, made_up_scan, scans

from scanner.api import DataError, Result
from scanner.formats import gff_header
from scanner.formats.annotations import read_calls
from scanner.formats.gff import read_scan
from scanner.hits import Cutoffs

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("gff") / "hits.gff"


def saved(scan, path, **layout):
    Result.of(scan).write(path, **layout)
    return path


@quick
@given(scans, st.sampled_from(["position", "rank"]))
def test_a_scan_reads_back_equal(path, scan, sort):
    regions = tuple((name, 0, 100) for name in scan.lengths)
    scan = replace(scan, cutoffs=Cutoffs(0.0, -9.5, 40), regions=regions)
    again = read_scan(saved(scan, path, sort=sort))
    assert again == scan
    assert list(again.lengths) == list(scan.lengths)


@pytest.mark.parametrize("count", [0, 60])
@pytest.mark.parametrize("sort", ["position", "rank"])
def test_genometools_accepts_it(path, count, sort):
    scan = made_up_scan(count, dict.fromkeys(AWKWARD_NAMES, 300))
    saved(replace(scan, lengths=scan.lengths | {"empty": 0}), path, sort=sort)
    result = subprocess.run(["gt", "gff3validator", "-typecheck", "so", path], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_rows_are_in_position_order_and_arms_point_at_their_hairpins(path):
    scan = made_up_scan()
    rows = [x.split("\t") for x in saved(scan, path).read_text().splitlines() if x[0] != "#"]
    places = [(list(scan.lengths).index(row[0]), int(row[3])) for row in rows]
    assert places == sorted(places)
    tags = [dict(tag.split("=") for tag in row[8].split(";")) for row in rows]
    spans = {x["ID"]: (int(row[3]) - 1, int(row[4]), x) for row, x in zip(rows, tags, strict=True)}
    assert len(spans) == 3 * len(scan.hits)
    for hit in scan.hits:
        assert spans[hit.id][:2] == (hit.start, hit.end)
        for arm in hit.arms:
            start, end, attributes = spans[f"{hit.id}-{arm.side}"]
            assert (start, end, attributes["Derives_from"]) == (arm.start, arm.end, hit.id)


def test_a_short_header_does_not_change_what_filtering_gives(path, monkeypatch):
    monkeypatch.setattr(gff_header, "LISTED_SEQUENCES", 5)
    scan = Result.of(made_up_scan(20, {f"s{n}": 200 + n % 7 for n in range(500)}))
    direct = saved(scan.filter(min_score=0.6), path).read_bytes()
    read = Result.of(read_scan(saved(scan, path)))
    assert 5 < len(read.lengths) <= 25
    assert saved(read.filter(min_score=0.6), path).read_bytes() == direct


@pytest.mark.parametrize("change", [("\n", "\r\n"), ("\n", "\r"), ("\n", " \n\n"), ("", "")])
def test_a_file_saved_by_an_editor_reads_the_same(path, change):
    scan = made_up_scan()
    path.write_text(saved(scan, path).read_text().replace(*change).rstrip(), "utf-8-sig")
    assert read_scan(path) == scan


def test_a_file_saved_by_a_spreadsheet_reads_the_same(path):
    scan = made_up_scan()
    rows = (line.split("\t") for line in saved(scan, path).read_text().splitlines())
    quoted = ([f'"{x}"' if "," in x else x for x in row] + [""] * (9 - len(row)) for row in rows)
    path.write_text("".join("\t".join(row) + "\r\n" for row in quoted))
    assert read_scan(path) == scan
    assert len(read_calls(path).loci) == len(scan.hits)


def test_missing_rows_are_pointed_out(path, caplog):
    scan = made_up_scan()
    lines = saved(scan, path).read_text().splitlines(keepends=True)
    path.write_text("".join(x for x in lines if f"ID={scan.hits[0].id};" not in x))
    assert read_scan(path).hits == scan.hits[1:]
    assert "written with 30 hits and now has 29" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#!mirscan-format 1", "", "no #!mirscan-format line"),
        ("#!mirscan-format 1", "#!mirscan-format 2", "is in format 2"),
        ("#!clade", "# clade", "no #!clade line"),
        ("#!hits 30", "#!hits 30\n#!mirscan-format 1", "cannot be joined"),
        (";mfe=", ";energy=", r"line \d+: no 'mfe' attribute"),
        ("\t0.5000\t", "\tnan\t", "nan is not a number"),
        ("ID=hit-1;", "ID=hit-2;", "hit-2 is used twice"),
        ("chr2 1 5000", "chr2 1 10", "outside every ##sequence-region"),
        (";structure=", ";structure=.", "differ in length"),
        (";arms=", ";arms=9", "outside its hairpin"),
        ("\t", " ", "expected 9 columns"),
    ],
)
def test_damage_is_named(path, old, new, message):
    path.write_text(saved(made_up_scan(), path).read_text().replace(old, new))
    with pytest.raises(DataError, match=message):
        read_scan(path)


@settings(quick, max_examples=200)
@given(st.floats(0, 1), st.integers(0, 12), st.binary(max_size=4))
def test_any_damage_gives_a_data_error_or_a_scan_that_can_be_written(path, where, cut, junk):
    data = saved(made_up_scan(2), path).read_bytes()
    at = int(where * len(data))
    path.write_bytes(data[:at] + junk + data[at + cut :])
    with suppress(DataError):
        scan = read_scan(path)
        assert len(read_scan(saved(scan, path)).hits) == len(scan.hits)
