"""Hits at chosen places, to test what annotates them."""

import random
from dataclasses import replace

from made_up_scans import made_up_scan

from scanner.api import Result
from scanner.hits import Arm, Evidence, Hit

LENGTH = 80


def hit_at(start, family=None, strand="+", seqid="chr1", **changes):
    end = start + LENGTH
    spans = [(start + 8, start + 30), (end - 30, end - 8)][:: 1 if strand == "+" else -1]
    hit = Hit(
        id="",
        rank=0,
        seqid=seqid,
        start=start,
        end=end,
        strand=strand,
        score=0.9,
        mfe=-30.0,
        sequence="".join(random.Random(f"{seqid} {start}").choices("ACGT", k=LENGTH)),
        structure="(" * 30 + "." * 20 + ")" * 30,
        copies=1.0,
        family=family,
        arms=(Arm("5p", *spans[0]), Arm("3p", *spans[1])),
        guide="5p",
        evidence=Evidence(hairpin=1.0, family=1.2),
    )
    return replace(hit, **changes)


def result_of(*hits, **changes):
    """Ranked in the order given."""
    ranked = tuple(replace(x, id=f"mirscan-{n}", rank=n) for n, x in enumerate(hits, 1))
    scan = made_up_scan(0, {"chr1": 100_000, "chr2": 50_000})
    return Result.of(replace(scan, **{"hits": ranked, "clade": "animal"} | changes))
