"""The report, as a reader uses it."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from scanner.annotate.lineages import completeness
from scanner.folding import fold
from scanner.hits import Arm, Cutoffs, Evidence, LibraryCounts


def expect_rows(page, hits):
    expect(page.locator(".hit button")).to_have_text([hit.id for hit in hits][:50])


def click(page, name):
    page.locator("button", has_text=re.compile(f"^{name}$")).click()


def test_the_summary_counts_hits_and_explains_the_cut_off(show, make_scan):
    scan = replace(make_scan(10, reads=True), regions=(("chr2", 0, 3000), ("chr10", 0, 3000)))
    page = show(scan)
    expect(page.locator("#summary li")).to_have_text(
        [
            "10 candidates",
            "6 pass the cut-off",
            "4 of a known family",
            "6 of no known family",
            "1 supported by reads",
            "6.0 kb scanned in 2 regions",
        ]
    )
    expect(page.locator("#method")).to_contain_text("clade animal · score ≥ 0")
    expect(page.locator(".bar")).to_have_text(["", ""] + ["1", ""] * 8 + ["1", "1"])
    expect(page.locator("#meaning")).to_contain_text(
        "expect 1.5 false hits among the 6 above it, and 1.0 genes among the 4 below"
    )
    expect(page.locator(".below button")).to_have_text([hit.id for hit in scan.hits[6:]])
    expect(page.locator("#libraries td")).to_contain_text(["9,000", "8,000", "7,000", "900"])
    expect(page.locator("#families")).to_contain_text("no family can be called missing")


def test_a_family_below_the_cut_off_is_named_as_missing(show, make_scan):
    scan = make_scan(4)
    families = ("MIR165", "MIR166", "MIR5654", "MIR156")
    hits = tuple(replace(hit, family=x) for hit, x in zip(scan.hits, families, strict=True))
    scan = replace(scan, hits=hits, clade="plant", cutoffs=Cutoffs())
    page, counted = show(scan), completeness(scan)
    expect(page.locator("#families h2")).to_contain_text(
        f"1 found of the {len(counted.expected)} expected in {counted.lineage}"
    )
    expect(page.locator("#found button")).to_have_text(["MIR166 \N{MULTIPLICATION SIGN}2"])
    expect(page.locator("#missing > *")).to_have_text(list(counted.missing))
    expect(page.locator("#others button")).to_have_text(["MIR5654"])
    page.click("#found button")
    expect_rows(page, hits[:2])
    page.click("#missing button")
    expect_rows(page, hits[3:])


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
    hits = (replace(scan.hits[0], known="dme-let-7"), *scan.hits[1:])
    page = show(replace(scan, hits=hits))
    page.fill("[name=score]", str(hits[19].score))
    expect_rows(page, hits[:20])
    page.fill("[name=mfe]", str(hits[7].mfe))
    page.select_option("[name=family]", "none")
    expect_rows(page, [hit for hit in hits[:20] if hit.mfe <= hits[7].mfe and not hit.family])
    click(page, "Clear")
    expect_rows(page, hits)
    page.click("#families [value=mir-10]")
    expect(page.locator("#status")).to_have_text("1 to 2 of 2, filtered from 30")
    expect_rows(page, [hits[1], hits[3]])
    page.click("#families [value=mir-10]")
    page.check("[name=passing]")
    page.select_option("[name=locus]", "novel")
    expect_rows(page, hits[1:16])
    page.check("[name=supported]")
    expect_rows(page, [hits[2]])


def test_the_address_holds_the_view_and_back_undoes_a_step(show, make_scan):
    scan = make_scan(60)
    hits, page = scan.hits, show(scan, "#hit=hit-55")
    opened = page.locator("[aria-expanded=true]")
    expect(opened).to_have_text("hit-55")
    expect(opened).to_be_in_viewport()
    page.locator("[name=text]").press_sequentially("mir-10")
    click(page, "Rank")
    click(page, "hit-2")
    page.reload()
    expect_rows(page, [hits[3], hits[1]])
    expect(page.locator("[name=text]")).to_have_value("mir-10")
    expect(opened).to_have_text("hit-2")
    page.go_back()
    expect(opened).to_have_count(0)
    page.go_back()
    expect_rows(page, [hits[1], hits[3]])
    page.go_back()
    expect_rows(page, hits[50:])
    expect(page.locator("[name=text]")).to_have_value("")
    page.goto(page.url.replace("hit-55", "gone&sort=x&page=-1&score=y"))
    expect(page.locator("#notice")).to_have_text("gone is not in this list.")
    expect_rows(page, hits)


def test_selecting_text_leaves_a_row_as_it_is(show, make_scan):
    page = show(make_scan(3), "#hit=hit-3")
    page.clock.install()
    for part in (".guide code", ".position .text", "button"):
        text = page.locator(".hit").first.locator(part)
        text.scroll_into_view_if_needed()
        box = text.bounding_box()
        page.mouse.move(box["x"] + 1, box["y"] + 5)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] - 1, box["y"] + 5, steps=2)
        page.mouse.up()
        page.clock.run_for(1000)
        assert page.url.endswith("#hit=hit-3"), part
        text.dblclick()
        page.clock.run_for(1000)
        assert page.url.endswith("#hit=hit-3"), part
    page.locator(".hit .score .text").first.click()
    expect(page.locator("[aria-expanded=true]")).to_have_text(["hit-1", "hit-3"])


def test_an_opened_hit_shows_its_fold_arms_evidence_and_reads(show, make_scan):
    scan = make_scan(4, reads=True)
    third = replace(
        scan.hits[2],
        evidence=Evidence(**scan.hits[2].evidence, reads=6, novelty=0.5),
        nearest="dme-miR-8-3p",
        context="intron",
        host_gene="CG1",
    )
    scan = replace(scan, hits=(*scan.hits[:2], third))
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
        assert centres[10][1] < centres[-11][1], "the 5' arm is on top"
        assert centres[0][0] < centres[len(centres) // 2][0], "the loop is on the right"
        fills = circles.evaluate_all("all => all.map(c => getComputedStyle(c).fill)")
        assert len({fills[0], fills[10], fills[-11]}) == 3

    terms = ["Hairpin", "Family", "Repeats", "Cluster", "Reads", "novelty"]
    expect(detail.locator(".evidence dt")).to_have_text(terms)
    odds = ["+2.50", "+4.25", "-1.75", "0.00", "+6.00", "+0.50"]
    expect(detail.locator(".evidence dd")).to_have_text(odds)
    expect(detail.locator(".annotation dd")).to_have_text(["dme-miR-8-3p", "intron", "CG1"])
    expect(detail.locator(".reads p")).to_contain_text(["Supported", "fits 3 loci"])
    expect(detail.locator(".counts th")).to_contain_text(["leaf", "root", "All reads"])
    counts = ["1,000", "40", "500", "2", "1,500", "42", "97%", "81%"]
    expect(detail.locator(".counts td")).to_have_text(counts)
    spans = detail.locator(".stack .span").evaluate_all(
        "all => all.map(x => [x.x, x.width].map(v => v.baseVal.value))"
    )
    assert spans == [[start, end - start] for start, end, _ in sorted(third.support.stacks)]
    expect(detail.locator(".depth")).to_have_text("depth 1,502")
    expect(page.locator(".detail").first.locator(".reads")).to_contain_text("None on either arm")


# What lies beyond the right edge, and the size of the drawing's letters on the screen.
MEASURE = """() => {
    const edge = document.documentElement.clientWidth;
    const cut = [...document.querySelectorAll("#hits *")].filter(
        x => x.getBoundingClientRect().right > edge
    );
    const letter = document.querySelector(".base text");
    const size = parseFloat(getComputedStyle(letter).fontSize) * letter.getScreenCTM().a;
    return [cut.length, size];
}"""


@pytest.mark.parametrize(("media", "width"), [("screen", 1280), ("screen", 360), ("print", 700)])
def test_a_long_hairpin_can_be_read_whole(show, make_scan, media, width):
    scan = make_scan(3, reads=True)
    first, second, hit = scan.hits
    hairpin = fold(first.sequence[:35] + second.sequence + hit.sequence + first.sequence[-35:])
    end = hit.start + len(hairpin.sequence)
    notes = {"name": "Dpu-mir-2-1", "known": "dme-mir-2a-1", "context": "intron:antisense"}
    arms = (hit.arms[0], Arm("3p", end - 25, end - 3))
    sequence = hairpin.sequence.replace("U", "T")
    hit = replace(hit, end=end, arms=arms, sequence=sequence, structure=hairpin.structure, **notes)
    assert len(sequence) > 210
    page = show(replace(scan, hits=(hit,)))
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 900})
    page.wait_for_function(
        f"() => {{ const [cut, size] = ({MEASURE})(); return !cut && size > 10 }}"
    )
    expect(page.locator(".base")).to_have_count(len(sequence))
    for column in ("guide", "length", "mfe", "copies", "reads"):
        expect(page.locator(f".hit .{column}")).to_be_visible()
    heights = [page.locator(x).bounding_box()["height"] for x in (".sequence", ".structure")]
    assert heights[0] == heights[1], "they wrap alike"
    page.emulate_media(media="screen")


def test_names_stay_text(show, make_scan):
    names = ("<script>", "</script><img/src=x/onerror=alert(1)>&amp;\"'{{7*7}}é\udcff")
    family = '"><script>alert(1)</script>'
    scan = make_scan(2, names)
    hits = tuple(replace(hit, id=hit.seqid, family=family) for hit in scan.hits)
    scan = replace(scan, hits=hits, model="<b>", libraries=(LibraryCounts("<i>", 1, 1, 1),))
    page = show(scan, title="</title><script>é")
    assert page.title() == "</title><script>é · mirscan"
    shown = page.locator(".hit button").all_text_contents()
    assert sorted(name.partition("é")[0] for name in shown) == sorted(
        name.partition("é")[0] for name in names
    )
    expect(page.locator("#libraries tr:last-child th")).to_have_text("<i>")
    expect(page.locator("#method")).to_contain_text("model <b>")
    expect(page.locator("script")).to_have_count(3)
    expect(page.locator("img, i")).to_have_count(0)
    page.click("#others button")
    page.fill("[name=text]", "<script>:1-500")
    expect(page.locator(".hit td:nth-child(3)")).to_contain_text(["<script>:101-"])


def test_the_last_of_6000_hits_can_be_reached_and_drawn(show, make_scan):
    scan = make_scan(6000)
    page = show(scan)
    page.fill("#page", "120")
    page.press("#page", "Enter")
    expect(page.locator("#status")).to_have_text("5,951 to 6,000 of 6,000")
    expect(page.locator("#next")).to_be_disabled()
    expect(page.locator(".hit svg")).to_have_count(50)
    click(page, "hit-6000")
    expect(page.locator(".base")).to_have_count(len(scan.hits[-1].sequence))
    assert sum(int(text or 0) for text in page.locator(".bar span").all_text_contents()) == 6000


def test_a_scan_with_no_hits_says_so(show, make_scan):
    page = show(make_scan(0))
    expect(page.locator("#status")).to_have_text("There are no hits in this file.")
    expect(page.locator("#export button").first).to_be_disabled()
