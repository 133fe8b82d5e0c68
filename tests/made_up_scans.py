"""Scans that no genome gave, to test what reads and writes them."""

import random
from dataclasses import replace

from hypothesis import strategies as st

from scanner.hits import Arm, Cutoffs, Evidence, Hit, LibraryCounts, ReadSupport, Scan

AWKWARD_NAMES = ("gi|1|x", "a:1-9", "#1", "50%25", "a;b=c,d&e", "<script>", '"q"', "é", "\udcff")


def made_up_hit(rng, number, seqid, limit):
    length = rng.randint(50, 120)
    start = limit - length - rng.randrange(min(limit - length + 1, 400))  # so that hits overlap
    end, strand = start + length, rng.choice("+-")
    spans = [(start + rng.randrange(3), start + 23), (end - 23, end - rng.randrange(3))]
    five, three = spans if strand == "+" else spans[::-1]
    support = ReadSupport(rng.randrange(9999), 0, rng.randrange(101) / 100, 0.0, rng.random() < 0.5)
    return Hit(
        id=f"hit-{number}",
        rank=0,
        seqid=seqid,
        start=start,
        end=end,
        strand=strand,
        score=rng.choice([0.0, 0.5, 1.0, round(rng.random(), 4), round(rng.random(), 4)]),
        mfe=round(rng.uniform(-60, -10), 2),
        sequence="".join(rng.choices("ACGT", k=length)),
        structure="(" * 20 + "." * (length - 40) + ")" * 20,
        copies=round(rng.uniform(0, 50), 1),
        family=rng.choice([None, "let-7", "mir-3/309", "odd; name=1,2%"]),
        arms=(Arm("5p", *five), Arm("3p", *three)),
        guide=rng.choice(["5p", "3p"]),
        evidence=Evidence(
            **{x: round(rng.uniform(-9, 9), 2) for x in ("hairpin", "family", "repeat", "cluster")}
        ),
        support=rng.choice([None, support]),
    )


def made_up_scan(count=30, lengths=None, seed=0):
    rng = random.Random(seed)
    lengths = lengths or {"chr2": 5000, "chr10": 120, "chr1": 900}
    names = list(lengths)
    places = (rng.choice(names) for _ in range(count))
    hits = [made_up_hit(rng, n, name, lengths[name]) for n, name in enumerate(places)]
    hits.sort(key=lambda hit: -hit.score)
    return Scan(
        hits=tuple(replace(hit, rank=rank) for rank, hit in enumerate(hits, 1)),
        version="1.2.3",
        model="my model",
        clade="animal+plant",
        bases=sum(lengths.values()),
        lengths=lengths,
        cutoffs=Cutoffs(min_score=0.0),
        default_min_score=0.4321,
        conserved_families=("let-7", "mir-1", "a,b"),
    )


_names = st.sampled_from(AWKWARD_NAMES) | st.text(
    st.characters(exclude_categories=("Z", "C")), min_size=1, max_size=8
)
scans = st.builds(
    made_up_scan,
    st.integers(0, 12),
    st.dictionaries(_names, st.integers(120, 2**33), min_size=1, max_size=4),
    st.integers(0, 2**32),
)


def enriched(scan):
    """The scan with reads, annotation, and what another program added."""
    hits = tuple(
        replace(
            hit,
            evidence=Evidence(**hit.evidence, reads=1.25),
            support=ReadSupport(7, n, 1.0, 0.5, True, (3, 4), (n, 0), 2, ((0, 22, 7), (28, 50, 1))),
            arms=(replace(hit.arms[0], extra=(("target", "lin-14"),)), hit.arms[1]),
            name=f"Dpu-mir-2-{n}",
            known="=odd; name,1" if n % 2 else None,
            nearest="dme-miR-2a-3p:1",
            context="intron",
            host_gene="spi",
            extra=(("Dbxref", "a:1,b:2"), ("Note", "x%3By z")),
        )
        for n, hit in enumerate(scan.hits)
    )
    libraries = LibraryCounts("wild type", 900, 800, 700), LibraryCounts("=b", 9, 8, 0)
    extra = ("##species https://example.org/6669", "#!genome-build v1")
    return replace(scan, hits=hits, libraries=libraries, weights="0a1b2c", extra=extra)


def circular_scan():
    """Hits on a circle of 200 bases, most of them across its origin."""
    scan = made_up_scan(40, {"ring": 300})
    hits = tuple(hit for hit in scan.hits if hit.start < 200)
    return replace(scan, hits=hits, lengths={"ring": 200}, circular=("ring",))
