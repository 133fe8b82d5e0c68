"""`mirscan report`, from the file of a scan to the page."""

import gzip
import lzma

import pytest
from playwright.sync_api import expect

from scanner.cli.report import command


def test_a_compressed_scan_becomes_a_page(mirscan, make_scan, save_scan, open_page, tmp_path):
    scan = make_scan(3, names=("<script>", "a;b=c%20"), reads=True)
    report = tmp_path / "report.html"
    result = mirscan("report", save_scan(scan, "hits.gff.gz"), "-o", report)
    assert (result.stdout, result.stderr) == ("", "Wrote a report of 3 hits.\n")
    page = open_page(report.as_uri())
    expect(page.locator("h1")).to_have_text("hits.gff.gz")
    expect(page.locator(".hit td:nth-child(3)")).to_have_text(
        [f"{hit.seqid}:{hit.start + 1}-{hit.end} ({hit.strand})" for hit in scan.hits]
    )
    expect(page.locator(".hit td:last-child")).to_have_text(["0", "0", "✓ 1,5423 loci"])


@pytest.mark.parametrize(("ending", "library"), [("gz", gzip), ("GZ", gzip), ("xz", lzma)])
def test_the_name_chooses_the_compression(make_scan, save_scan, tmp_path, ending, library):
    hits = save_scan(make_scan(3), "hits.gff")
    plain, packed = tmp_path / "report.html", tmp_path / f"report.html.{ending}"
    for output in (plain, packed):
        command([str(hits), "-o", str(output), "--quiet"], standalone_mode=False)
    assert library.decompress(packed.read_bytes()) == plain.read_bytes()


def test_it_works_in_a_pipe(mirscan, make_scan, save_scan):
    text = save_scan(make_scan(3), "hits.gff").read_text()
    result = mirscan("report", "-", "-o", "-", "--quiet", input=text)
    assert "<h1>standard input</h1>" in result.stdout
    assert "<b>3</b> candidates" in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("hits.bed", lambda text: text, "give the GFF3 of a scan"),
        ("hits.gff", lambda text: text.replace("(", ".", 1), "brackets do not match"),
    ],
)
def test_bad_input_leaves_the_old_report(mirscan, make_scan, save_scan, name, edit, cause):
    hits = save_scan(make_scan(3), name)
    hits.write_text(edit(hits.read_text()))
    report = hits.with_name("report.html")
    report.write_text("old")
    result = mirscan("report", hits, "-o", report, code=1)
    [line] = result.stderr.splitlines()
    assert cause in line
    assert report.read_text() == "old"
    assert set(hits.parent.iterdir()) == {hits, report}


def test_the_scan_is_never_overwritten(mirscan, make_scan, save_scan):
    hits = save_scan(make_scan(3), "hits.gff")
    before = hits.read_bytes()
    assert "also an input" in mirscan("report", hits, "-o", hits, code=2).stderr
    assert hits.read_bytes() == before
