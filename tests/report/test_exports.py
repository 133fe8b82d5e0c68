"""What a reader takes away from the report."""

import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

from playwright.sync_api import expect

from scanner.formats.output.layouts import Layout
from scanner.formats.output.writers import scan_lines
from scanner.hits import Evidence

SVG = "{http://www.w3.org/2000/svg}"


def saved(page, caption):
    with page.expect_download() as download:
        page.get_by_role("button", name=caption, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")


def rows(tsv):
    table = csv.DictReader(io.StringIO(tsv), dialect="excel-tab")
    return [{column: cell for column, cell in row.items() if cell} for row in table]


def test_the_filtered_hits_of_all_pages_are_saved_as_the_command_writes_them(show, make_scan):
    scan = make_scan(80, names=("=1+1", "ring"), reads=True)
    hits = list(scan.hits)
    hits[0] = replace(hits[0], name="Dpu-mir-2-1", known="@SUM(1)", host_gene='a "b"\té')
    hits[1] = replace(hits[1], name=" -x y", evidence=Evidence(**hits[1].evidence, novelty=-0.5))
    hits[3] = replace(hits[3], score=0.9625)  # BED's score is half-way between two numbers
    across = max((hit for hit in hits[:61] if hit.seqid == "ring"), key=lambda hit: hit.start)
    lengths = scan.lengths | {"ring": across.start + 15}
    scan = replace(scan, hits=tuple(hits), circular=("ring",), lengths=lengths)
    kept = replace(scan, hits=scan.hits[:61])

    def written(format):
        return "".join(scan_lines(kept, Layout(format, sort="rank")))

    page = show(scan, f"#score={hits[60].score}", title="hits.gff.gz")
    expect(page.locator("#exported")).to_have_text("Save 61 hits as")
    name, table = saved(page, "TSV")
    assert name == "hits.tsv"
    assert rows(table) == rows(written("tsv"))
    assert {row["seqid"] for row in rows(table)} == {"'=1+1", "ring"}
    assert saved(page, "BED") == ("hits.bed", written("bed"))
    assert written("bed").count("\n") == 62
    assert saved(page, "FASTA") == ("hits.hairpins.fa", written("fasta"))
    assert saved(page, "Mature FASTA") == ("hits.mature.fa", written("mature"))


def test_a_hit_is_copied_and_its_drawing_saved(show, make_scan):
    scan = make_scan(2)
    hit, page = scan.hits[0], show(scan)
    rna = {"sequence": hit.sequence, "the 3p arm": hit.mature(hit.arms[1]), "the seed": hit.seed}
    texts = {part: bases.replace("T", "U") for part, bases in rna.items()} | {
        "structure": hit.structure,
        "position": f"{hit.seqid}:{hit.start + 1}-{hit.end}",
        "link": f"{page.url}#hit=hit-1",
    }
    page.evaluate("document.querySelector('header').append(document.createElement('textarea'))")
    field = page.locator("header textarea")
    for part, text in texts.items():
        page.get_by_label(f"Copy {part}").click()
        field.press("ControlOrMeta+a")
        field.press("ControlOrMeta+v")
        expect(field).to_have_value(text)

    name, text = saved(page, "Save SVG")
    assert name == "hit-1.svg"
    bases = ElementTree.fromstring(text).findall(f"{SVG}g")
    assert "".join(base.findtext(f"{SVG}text") for base in bases) == texts["sequence"]
    fills = {base.find(f"{SVG}circle").get("fill") for base in bases}
    assert len(fills) == 3 and all(fill.startswith("#") for fill in fills)
