"""Genes of known families are found and named, whatever state the input is in."""

import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq, reverse_complement
from Bio.SeqRecord import SeqRecord
from example_scans import (
    CLUSTER,
    CORE,
    MIR395,
    calls,
    finding,
    gene_with_flanks,
    genes,
    guide_of,
    listed,
    mutated,
    noise,
    scan,
    sequence,
)

from scanner.api import read_hits

GENES = {
    "animal": ("fly", ["Dme-Mir-279-P2"]),
    "plant": ("arabidopsis", ["ath-MIR395d", "ath-MIR395e", "ath-MIR395f"]),
}
# Guides that most animals have, and their arms.
GUIDES = {
    "let-7": ("TGAGGTAGTAGGTTGTATAGTT", "5p"),
    "mir-7": ("TGGAAGACTAGTGATTTTGTTG", "5p"),
    "mir-34": ("TGGCAGTGTGGTTAGCTGGTTG", "5p"),
    "mir-1": ("TGGAATGTAAAGAAGTATGGAG", "3p"),
    "mir-124": ("TAAGGCACGCGGTGAATGCCAA", "3p"),
    "mir-184": ("TGGACGGAGAACTGATAAGGGC", "3p"),
}
CODES = {"A": "RMW", "C": "YMS", "G": "RKS", "T": "YKW"}


def made_up_gene(family, flank):
    """The family's guide, a star with two mismatches, a loop and a lower stem."""
    (guide, side), seed = GUIDES[family], list(GUIDES).index(family)
    lower, inner = noise(11, 100 + seed), noise(2, 200 + seed)
    arm = lower + guide + inner if side == "5p" else inner + guide + lower
    star = list(reverse_complement(arm))
    for k in 15, 22:
        star[k] = arm[-1 - k]
    five, three = (arm, "".join(star))[:: 1 if side == "5p" else -1]
    return noise(flank, seed) + five + "TTAACATATCAT" + three + noise(flank, 10 + seed)


@cache
def plain_genes(clade, flank=150):
    """A record for each gene, and the gene's hit."""
    name, own = GENES[clade]
    records = {x: gene_with_flanks(name, x, flank) for x in own}
    if clade == "animal":
        records |= {x: made_up_gene(x, flank) for x in ("let-7", "mir-124", "mir-1")}
    hits = scan(records, clade=clade)
    return [(text, hit_in(hits, x, text)) for x, text in records.items()]


def hit_in(hits, seqid, text):
    middle = len(text) // 2
    return next(x for x in hits if x.seqid == seqid and x.start < middle < x.end)


def named(hits):
    """What matters of each hit that bears a family's name."""
    return {(x.seqid, x.family, x.guide, guide_of(x)[:18]) for x in hits if x.family}


@pytest.mark.parametrize(
    ("clade", "added"), [("animal", 70), ("animal", 300), ("plant", 300), ("plant", 450)]
)
def test_a_long_loop_hides_no_gene(clade, added):
    records, expected = {}, set()
    for k, (text, hit) in enumerate(plain_genes(clade)):
        loop = (hit.arms[0].end + hit.arms[1].start) // 2
        text = text[:loop] + sequence(GENES[clade][0])[50_000 * (k + 1) :][:added] + text[loop:]
        records[hit.seqid] = reverse_complement(text) if k % 2 else text
        expected |= named([hit])
    hits = [x for x in listed(scan(records, clade=clade)) if x.family]
    assert named(hits) >= expected and len(expected) == len(records)
    assert max(len(x.sequence) for x in hits) > added + 60
    assert all(len(x.structure) == len(x.sequence) == x.end - x.start for x in hits)


def test_a_false_hairpin_across_two_genes_removes_neither():
    # The first gene's 3' arm pairs with the second's 5' arm better than either does with its own.
    first = made_up_gene("let-7", 0)
    five = reverse_complement(first[-35:])
    second = five + "TTAACATATCAT" + mutated(first[-35:], 0.15, 0)
    text = (
        noise(200) + made_up_gene("mir-124", 0) + "CAAC" + first + "GAAA" + second + noise(200, 1)
    )
    assert {x.family for x in listed(scan(text))} >= {"mir-124", "let-7"}


def test_a_member_that_has_drifted_outside_its_seed_keeps_its_name_and_guide():
    text, hit = plain_genes("animal")[1]
    partners, opened, bases = {}, [], list(text)
    for k, symbol in enumerate(hit.structure, hit.start):
        if symbol == "(":
            opened.append(k)
        elif symbol == ")":
            partners[k] = opened.pop()
            partners[partners[k]] = k
    paired = [k for k in range(hit.guide_arm.start + 9, hit.guide_arm.end) if k in partners]
    for k in paired[::3]:
        bases[k], bases[partners[k]] = bases[partners[k]], bases[k]
    drifted = hit_in(scan("".join(bases)), "sequence", text)
    assert guide_of(drifted) != guide_of(hit)
    assert (drifted.family, drifted.guide, drifted.seed) == (hit.family, hit.guide, hit.seed)


def test_plant_guides_have_20_to_22_bases():
    assert {len(guide_of(hit)) for _, hit in plain_genes("plant")} <= {20, 21, 22}


def test_two_kingdoms_in_one_file_each_get_their_model():
    thale = sequence("arabidopsis")
    records = {"fly": sequence("fly")[CLUSTER], "plant": thale[:30_000] + thale[510_000:515_000]}
    both = scan(records, clade="auto")
    assert both.clade == "animal+plant"
    for name, clade, count in ("fly", "animal", 5), ("plant", "plant", 3):
        alone = named(listed(scan({name: records[name]}, clade=clade)))
        assert sum(x.seqid == name and bool(x.family) for x in listed(both)) >= count
        assert named(listed(both)) >= alone


def test_a_viral_records_hits_do_not_depend_on_the_others():
    def own(hits):
        return [replace(x, id="", rank=0) for x in hits if x.seqid == "virus"]

    virus = sequence("fly")[222_000:227_000] + sequence("fly")[CORE]
    others = {"before": virus[-3000:] * 3, "virus": virus, "after": noise(20_000), "twin": virus}
    alone, among = scan({"virus": virus}, clade="virus"), scan(others, clade="virus")
    assert own(alone) == own(among) and len(alone) >= 8
    assert alone.default_min_score == among.default_min_score


@pytest.mark.parametrize("clade", GENES)
@pytest.mark.parametrize("offset", [3, 12, -4], ids=["seed", "guide", "beside"])
def test_a_two_base_code_erases_no_gene(clade, offset):
    records, expected = {}, set()
    for text, hit in plain_genes(clade)[:2]:
        at = hit.guide_arm.start + offset
        for code in CODES[text[at]]:
            records[hit.seqid + code] = text[:at] + code + text[at + 1 :]
            expected.add((hit.seqid + code, hit.family, hit.seed))
    assert {(x.seqid, x.family, x.seed) for x in listed(scan(records, clade=clade))} >= expected


def test_scattered_codes_cost_no_gene_and_chunk_borders_change_nothing():
    rng, bases = np.random.default_rng(0), list(sequence("fly")[CORE])
    for k in rng.choice(len(bases), len(bases) // 100, replace=False):
        bases[k] = rng.choice(list(CODES[bases[k]]))
    hits = scan("".join(bases))
    assert all(finding(listed(hits), *gene) for gene in genes("fly", CORE).values())
    assert scan("".join(bases), chunk_size=333).hits == hits.hits


@pytest.mark.parametrize("clade", GENES)
@pytest.mark.parametrize("edge", ["", "N" * 100], ids=["end", "gap"])
def test_a_gene_that_lies_flush_with_an_end_or_a_gap(clade, edge):
    records, expected = {}, set()
    for k, (text, hit) in enumerate(plain_genes(clade)):
        start, end = hit.arms[0].start, hit.arms[1].end
        for side, cut in ("5", text[start:]), ("3", text[:end]), ("both", text[start:end]):
            cut = reverse_complement(cut) if k % 2 else cut
            records[hit.seqid + side] = edge + cut + edge
            expected.add((hit.seqid + side, hit.family))
    assert {(x.seqid, x.family) for x in listed(scan(records, clade=clade))} >= expected


def circle(text):
    annotations = {"molecule_type": "DNA", "topology": "circular"}
    return SeqRecord(Seq(text), "ring", "ring", "", annotations=annotations)


@pytest.mark.parametrize("flip", [str, reverse_complement])
def test_a_gene_across_the_origin_of_a_circle(flip, tmp_path):
    around = slice(246_000, 252_000)
    text = sequence("fly")[around]
    origin = genes("fly", around)["Dme-Mir-2-P5"][0] + 30
    ring = flip(text[origin:] + text[:origin])
    SeqIO.write(circle(ring), tmp_path / "ring.gb", "genbank")
    hits, plain = scan(tmp_path / "ring.gb"), scan(text)

    found, expected = ([x for x in listed(own) if x.family] for own in (hits, plain))
    assert sorted((x.sequence, x.copies) for x in found) == sorted(
        (x.sequence, x.copies) for x in expected
    )
    (across,) = [x for x in found if x.end > len(ring)]
    forward = (ring * 2)[across.start : across.end]
    assert across.sequence == (forward if across.strand == "+" else reverse_complement(forward))
    assert hits.bases == len(ring) and all(x.start < len(ring) for x in hits)

    hits.write(path := tmp_path / "ring.gff")
    subprocess.run(["gt", "gff3validator", "-typecheck", "so", path], check=True)
    assert "Is_circular=true" in path.read_text()
    assert calls(read_hits(path)) == calls(hits)
    assert not any(x.end > len(ring) for x in scan(ring))


def test_a_hexaploid_with_conserved_hairpins_keeps_its_genes():
    text = sequence("fly")[220_000:230_000] + "".join(made_up_gene(x, 1200) for x in GUIDES)
    alone = scan(text)
    start, end, strand = genes("fly", slice(220_000, 230_000))["Dme-Mir-4983"]
    kept = [finding(alone, start, end, strand), *(x for x in listed(alone) if x.family in GUIDES)]

    def subgenome(seed):
        drifted = mutated(text, 0.08, seed)  # a quarter of these changes keep the base
        for x in kept:
            drifted = (
                drifted[: x.start - 40] + text[x.start - 40 : x.end + 40] + drifted[x.end + 40 :]
            )
        return drifted

    six = scan({f"set{k}": subgenome(k) for k in range(6)})
    assert len(kept) == 7
    for gene in kept:
        copies = [x for x in six if x.sequence == gene.sequence]
        assert len(copies) == 6 and max(x.copies for x in copies) < 1.5
        assert min(x.evidence.repeat for x in copies) > gene.evidence.repeat - 0.5


def test_a_plant_is_told_from_one_small_piece():
    assert "MIR395" in {
        x.family for x in listed(scan(sequence("arabidopsis")[MIR395], clade="auto"))
    }


@pytest.mark.parametrize("clade", ["auto", "animal", "virus"])
def test_records_too_short_for_a_hairpin_give_no_hits(clade):
    assert len(scan({"one": "A", "gap": "N" * 300, "ring": circle("ACG")}, clade=clade)) == 0
    assert len(scan("N" * 300, clade=clade)) == 0
