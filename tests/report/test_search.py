"""The report's search box takes what people paste into it."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

NOTES = [
    {"family": "mir-10", "seqid": "chrII"},
    {"family": "mir-87", "seqid": "chrII", "context": "intron:antisense", "host_gene": "CG1234"},
    {"family": "mir-1", "seqid": "chrI"},
    {"family": "mir-8", "seqid": "chr2R", "name": "Dpu-mir-8"},
    {"family": "mir-2", "seqid": "chr2L", "name": "Dpu-mir-2-1", "known": "dme-mir-13a"},
    {"family": "mir-21", "seqid": "chrII", "nearest": "hsa-miR-590-5p (2 mismatches)"},
    {"family": "MIR166", "seqid": "part:1-9000"},
]


@pytest.fixture
def scan(make_scan):
    scan = make_scan(len(NOTES))
    hits = tuple(replace(hit, **notes) for hit, notes in zip(scan.hits, NOTES, strict=True))
    return replace(scan, hits=hits, lengths=dict.fromkeys((hit.seqid for hit in hits), 9000))


def expect_ranks(page, cases):
    for query, ranks in cases:
        page.fill("[name=text]", query)
        found = page.locator(".hit .rank").all_text_contents()
        assert list(map(int, found)) == ranks, query


def test_names_in_any_spelling_with_exact_matches_first(show, scan):
    page = show(scan)
    cases = [
        *((query, [4]) for query in ("miR-8-3p", "dme-mir-8", "Dme-Mir-8_pre", "dme-miR-8*")),
        *((query, [4, 2]) for query in ("mir8", "MIR 8", "miR\N{EN DASH}8")),
        ("mir-2-1", [5]),
        ("mir-21", [6]),
        ("dme-miR-2a-3p", [5]),
        ("ath-miR166a-3p", [7]),
        ("mir-13a", [5]),
        ("miR-590", [6]),
        ("hit-3-5p", [3]),
        (">dme-mir-8 MI0000128", [4]),
        ("cg1234", [2]),
        *((query, [2]) for query in ("antisense", "intron:antisense", "Intron antisense")),
        ("chrI", [3, 1, 2, 6]),
        ("2r", [4]),
        ("mir-999", []),
        ("([\\", []),
        ("mir-1", [3, 1, 5, 7]),
    ]
    expect_ranks(page, cases)
    expect(page.locator(".closeness")).to_have_text(["Names that hold this text"])


def test_places_as_browsers_and_databanks_write_them(show, scan):
    hit, last = scan.hits[3], scan.hits[6]
    first, end = hit.start + 1, hit.end
    places = (
        f"2R:{first}-{end}",
        f"chr2r:{first:,}..{end:,}",
        f"chr2R:{first}-{end} (-)",
        f"chr2R: {end}\N{EN DASH}{first}",
        f"chr2R\t{first}\t{end}",
        f"chr2R:{first}",
        f"{first}..{end}",
    )
    same_place = [x.rank for x in scan.hits if x.start < end and first <= x.end]
    cases = [(place, [4]) for place in places[:-1]] + [
        (places[-1], same_place),
        (f"chr2R:{first - 1}", []),
        ("chrII:1-9,000", [1, 2, 6]),
        ("chrI:1-9000", [3]),
        (f"part:1-9000:{last.end}", [7]),
    ]
    expect_ranks(show(scan), cases)


def test_sequences_as_they_are_pasted(show, scan):
    hit, other = scan.hits[2], scan.hits[4]
    guide, bases = hit.mature(hit.guide_arm), hit.sequence
    reverse = guide[::-1].translate(str.maketrans("ACGT", "TGCA"))
    queries = (
        guide.lower().replace("t", "u"),
        f"{guide[:10]} {guide[10:]}",
        f"{bases[:60]}\r\n{bases[60:]}\n",
        f"5'-{guide}-3'",
        f"5\N{PRIME} {guide} 3\N{PRIME}",
        f">dme-mir-8 MI0000128 a cat\n{bases[:60]}\n{bases[60:]}",
        f"1 {bases[:10]} {bases[10:20]}\n21 {bases[20:30]}",
        f"GGGGG{bases}GGGGG",  # another database's ends
        reverse,
    )
    several = (f">a\n{other.sequence}\n>b\n{guide}\n", [3, 5])
    expect_ranks(show(scan), [*((query, [3]) for query in queries), several, ("ACGT" * 6, [])])
