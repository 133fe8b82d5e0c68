"""The report, as a reader uses it."""

import math
import re
from dataclasses import replace

import pytest
import RNA
from playwright.sync_api import expect

from scanner.report.page import render_report


@pytest.fixture
def show(open_page, tmp_path):
    def show_scan(scan, title="hits.gff"):
        path = tmp_path / "report.html"
        path.write_text(render_report(scan, title), encoding="ascii")
        page = open_page(path.as_uri())
        expect(page.locator("#hits th").first).to_be_visible()
        return page

    return show_scan


def expect_rows(page, hits):
    expect(page.locator(".hit button")).to_have_text([hit.id for hit in hits][:50])


def click(page, name):
    page.locator("button", has_text=re.compile(f"^{name}$")).click()


def test_the_summary_counts_hits_and_families(show, make_scan):
    page = show(replace(make_scan(10, reads=True), regions=(("chr2", 0, 3000), ("chr10", 0, 3000))))
    expect(page.locator("#summary li")).to_have_text(
        [
            "10 candidates",
            "6 pass the default cut-off",
            "4 of a known family",
            "6 of no known family",
            "1 supported by reads",
            "6.0 kb scanned in 2 regions",
        ]
    )
    expect(page.locator("#method")).to_contain_text("clade animal · score ≥ 0")
    expect(page.locator("#families h2")).to_contain_text("2 of 4 found")
    expect(page.locator("#found button")).to_have_text(["let-7", "mir-10 \N{MULTIPLICATION SIGN}2"])
    expect(page.locator("#missing span")).to_have_text(["mir-1", "mir-34"])
    expect(page.locator(".bar")).to_have_text(["", ""] + ["1", ""] * 8 + ["1", "1"])


def test_columns_sort_all_pages_both_ways(show, make_scan):
    scan = make_scan(120)
    page = show(scan)
    expect_rows(page, scan.hits)
    click(page, "MFE")
    expect_rows(page, sorted(scan.hits, key=lambda hit: hit.mfe))
    click(page, "MFE")
    expect_rows(page, sorted(scan.hits, key=lambda hit: -hit.mfe))
    click(page, "Family")
    expect_rows(page, sorted(scan.hits, key=lambda hit: hit.family or "z"))
    click(page, "Position")
    by_position = sorted(scan.hits, key=lambda hit: (hit.seqid != "chr2", hit.start))
    expect_rows(page, by_position)
    click(page, "Next")
    expect_rows(page, by_position[50:])


def test_filters_combine_and_clear(show, make_scan):
    scan = make_scan(30, reads=True)
    hits, page = scan.hits, show(scan)
    page.fill("[name=score]", str(hits[19].score))
    expect_rows(page, hits[:20])
    page.fill("[name=mfe]", str(hits[7].mfe))
    page.select_option("[name=family]", "none")
    expect_rows(page, [hit for hit in hits[:20] if hit.mfe <= hits[7].mfe and not hit.family])
    click(page, "Clear")
    expect_rows(page, hits)
    page.click("#found [value=mir-10]")
    expect(page.locator("#status")).to_have_text("1 to 2 of 2, filtered from 30")
    expect_rows(page, [hits[1], hits[3]])
    page.click("#found [value=mir-10]")
    page.check("[name=supported]")
    expect_rows(page, [hits[2]])


def test_search_takes_names_bases_and_regions(show, make_scan):
    scan = make_scan(30)
    hits, page = scan.hits, show(scan)
    last = hits[-1]
    for query, found in [
        ("LET-7", [hits[0]]),
        (hits[8].sequence[10:30].lower(), [hits[8]]),
        ("chr10:1-1,000", [hit for hit in hits if hit.seqid == "chr10" and hit.start < 1000]),
        (f"{last.seqid}:{last.start}", []),
        (f"{last.seqid}:{last.start + 1}", [last]),
    ]:
        page.fill("[name=text]", query)
        expect_rows(page, found)


def test_an_opened_hit_shows_its_fold_arms_evidence_and_reads(show, make_scan):
    scan = make_scan(4, reads=True)
    page = show(scan)
    click(page, "hit-1")
    expect(page.locator(".detail")).to_have_count(0)
    for hit in scan.hits[1:3]:  # one on each strand, and one with each guide
        click(page, hit.id)
        detail = page.locator(".detail").last
        drawn = {
            part: "".join(detail.locator(f".{part} text").all_text_contents()).replace("U", "T")
            for part in ("base", "arm0", "arm1", "seed")
        }
        arm0, arm1 = map(hit.mature, hit.arms)
        assert drawn == {"base": hit.sequence, "arm0": arm0, "arm1": arm1, "seed": hit.seed}

        circles = detail.locator("circle")
        centres = circles.evaluate_all(
            "all => all.map(c => [c.cx, c.cy].map(v => v.baseVal.value))"
        )
        layout = RNA.naview_xy_coordinates(hit.structure)[: len(hit.structure)]
        points = [(point.X, point.Y) for point in layout]
        for origin in (0, 20):
            assert [math.dist(centres[origin], centre) for centre in centres] == pytest.approx(
                [math.dist(points[origin], point) for point in points], abs=1.6
            )
        assert centres[10][1] < centres[-11][1], "the 5' arm is on top"
        assert centres[0][0] < centres[len(centres) // 2][0], "the loop is on the right"
        fills = circles.evaluate_all("all => all.map(c => getComputedStyle(c).fill)")
        assert len({fills[0], fills[10], fills[-11]}) == 3

    expect(detail.locator(".evidence dd")).to_have_text(["+2.50", "+4.25", "-1.75", "0.00"])
    expect(detail.locator(".reads dd")).to_contain_text(["1,500, 97%", "42, 81%", "Supported"])


def test_names_stay_text(show, make_scan):
    names = ("<script>", "</script><img/src=x/onerror=alert(1)>&amp;\"'{{7*7}}é\udcff")
    family = '"><script>alert(1)</script>'
    scan = make_scan(2, names)
    hits = tuple(replace(hit, id=hit.seqid, family=family) for hit in scan.hits)
    scan = replace(scan, hits=hits, model="<b>", conserved_families=(family, "<i>"))
    page = show(scan, title="</title><script>é")
    assert page.title() == "</title><script>é · mirscan"
    shown = page.locator(".hit button").all_text_contents()
    assert sorted(name.partition("é")[0] for name in shown) == sorted(
        name.partition("é")[0] for name in names
    )
    expect(page.locator("#missing span")).to_have_text("<i>")
    expect(page.locator("#method")).to_contain_text("model <b>")
    expect(page.locator("script")).to_have_count(3)
    expect(page.locator("img, i")).to_have_count(0)
    page.click("#found button")
    page.fill("[name=text]", "<script>:1-500")
    expect(page.locator(".hit td:nth-child(3)")).to_contain_text(["<script>:101-"])


def test_the_last_of_5000_hits_can_be_reached_and_drawn(show, make_scan):
    scan = make_scan(5000)
    page = show(scan)
    page.fill("#page", "100")
    page.press("#page", "Enter")
    expect(page.locator("#status")).to_have_text("4,951 to 5,000 of 5,000")
    expect(page.locator("#next")).to_be_disabled()
    expect(page.locator(".hit svg")).to_have_count(50)
    click(page, "hit-5000")
    expect(page.locator(".base")).to_have_count(len(scan.hits[-1].sequence))
    assert sum(int(text or 0) for text in page.locator(".bar span").all_text_contents()) == 5000


def test_a_scan_with_no_hits_says_so(show, make_scan):
    page = show(replace(make_scan(0), conserved_families=()))
    expect(page.locator("#status")).to_have_text("There are no hits in this file.")
    expect(page.locator("#families")).to_contain_text("no conserved families")
