"""What a scan promises, with the shipped model on real sequence."""

from dataclasses import replace

import numpy as np
import pytest
import RNA
from Bio.Seq import reverse_complement
from example_scans import (
    CLUSTER,
    calls,
    example,
    finding,
    genes,
    log_odds,
    mutated,
    noise,
    scan,
    sequence,
)
from hypothesis import given, settings
from hypothesis import strategies as st

examples = settings(max_examples=4, derandomize=True, deadline=None)


def test_the_fly_cluster_is_found_with_its_families_and_arms():
    result = example("fly")
    cluster = [x for name, x in genes("fly").items() if name != "Dme-Mir-4983"]
    hits = [finding(result, *gene) for gene in cluster]
    assert result.clade == "animal"
    assert min(x.score for x in hits) >= result.default_min_score
    assert {x.family for x in hits} >= {"mir-2", "mir-3", "mir-9", "mir-279"}
    # MirGeneDB's precursors run from cut to cut, and these are on the minus strand.
    assert sum(x.arms[0].end == end for x, (_, end, _) in zip(hits, cluster, strict=True)) >= 6
    assert sum(x.score >= result.default_min_score for x in result) <= 11


def test_the_plant_cluster_is_found():
    result = example("arabidopsis")
    hits = [finding(result, *x) for name, x in genes("arabidopsis").items() if "395" in name]
    assert result.clade == "plant"
    assert [(x.family, x.seed, x.guide) for x in hits] == [("MIR395", "TGAAGTG", "3p")] * 3
    assert min(x.score for x in hits) > 0.9


@pytest.mark.parametrize("name", ["fly", "arabidopsis"])
def test_hits_are_the_genomes_own_and_fold_as_rnafold_does(name):
    assert {x.strand for x in example(name)} == {"+", "-"}
    for hit in example(name):
        forward = sequence(name)[hit.start : hit.end]
        assert hit.sequence == (forward if hit.strand == "+" else reverse_complement(forward))
        structure, mfe = RNA.fold_compound(hit.sequence.replace("T", "U"), RNA.md(noLP=1)).mfe()
        assert (hit.structure, hit.mfe) == (structure, round(mfe, 2))
        (a, b), (c, d) = map(hit.offsets, hit.arms)
        assert 0 <= a < b <= c < d <= len(hit.sequence)
        assert 1 / (1 + np.exp(-sum(hit.evidence.values()))) == (pytest.approx(hit.score, abs=0.01))


@examples
@given(size=st.integers(150, 9000))
def test_chunk_borders_change_nothing(size):
    cluster = sequence("fly")[CLUSTER]
    assert scan(cluster, chunk_size=size).hits == scan(cluster).hits != ()


@pytest.mark.parametrize(
    ("name", "clade", "start"), [("fly", "animal", 210_000), ("arabidopsis", "plant", 0)]
)
@examples
@given(cuts=st.lists(st.integers(1, 49_999), max_size=3, unique=True))
def test_the_reverse_complement_gives_the_mirrored_hits(name, clade, start, cuts):
    edges = [start + x for x in (0, *sorted(cuts), 50_000)]
    records = {f"s{k}": sequence(name)[edges[k] : edges[k + 1]] for k in range(len(cuts) + 1)}
    plain = scan(records, clade=clade)
    mirrored = scan({k: reverse_complement(x) for k, x in records.items()}, clade=clade)
    assert len(plain) == len(mirrored) > 0
    for a, b in zip(plain, mirrored, strict=True):
        size = len(records[a.seqid])
        assert (a.start, a.end, a.strand == "+") == (size - b.end, size - b.start, b.strand == "-")
        assert list(map(a.offsets, a.arms)) == list(map(b.offsets, b.arms))
        assert replace(a, start=b.start, end=b.end, strand=b.strand, arms=b.arms) == b


@pytest.mark.parametrize("flip", [str, reverse_complement])
def test_a_gene_at_the_end_of_a_sequence_or_beside_a_gap(flip):
    start, end, _ = genes("fly")["Dme-Mir-279-P2"]
    gene = flip(sequence("fly")[start - 8 : end + 8])
    records = {"first": gene + noise(300), "last": noise(300, 1) + gene, "all": gene}
    records |= {"gaps": f"{'N' * 20_000}{gene}B{noise(50)}", "split": f"{gene[:40]}N{gene[40:]}"}
    hits = scan(records)
    assert {x.seqid for x in hits if x.family == "mir-279"} == {"first", "last", "all", "gaps"}
    for hit in hits:
        forward = records[hit.seqid][hit.start : hit.end]
        assert hit.sequence == (forward if hit.strand == "+" else reverse_complement(forward))


def test_a_region_has_the_scores_of_the_whole_scan():
    part = scan(sequence("fly"), regions="sequence:248,400-248,700")
    whole = [x for x in example("fly") if x.end > 248_399 and x.start < 248_700]
    assert calls(part) == calls(whole) != []
    assert (part.bases, part.regions) == (301, (("sequence", 248_399, 248_700),))


def test_case_changes_no_score_and_skip_masked_drops_masked_hairpins():
    cluster = sequence("fly")[CLUSTER]
    masked = cluster[:8_760].lower() + cluster[8_760:]
    assert scan(masked).hits == scan(cluster).hits
    kept = [x for x in scan(cluster) if x.start + x.end > 2 * 8_760]
    assert calls(scan(masked, skip_masked=True)) == calls(kept) != calls(scan(cluster))


def test_the_window_is_the_longest_hairpin():
    hits = scan(sequence("fly")[CLUSTER], window=70)
    assert len(hits) >= 5
    assert max(len(x.sequence) for x in hits) <= 70


def test_the_exhaustive_scan_finds_what_the_fast_one_does():
    piece = sequence("fly")[248_100:249_400]
    slow = scan(piece, exhaustive=True, step=25)
    best = [x for x in scan(piece) if x.score > 0.9]
    assert len(best) >= 7
    assert all(finding(slow, x.start, x.end, x.strand).score > 0.9 for x in best)


def test_copies_sink_a_new_hairpin_but_not_a_widespread_family():
    novel = next(x for x in example("fly") if not x.family and x.evidence.repeat > -0.5)
    known = next(x for x in example("fly") if x.family == "mir-279")
    copies = [
        x.sequence + noise(2500, 2 * k + j) for k in range(40) for j, x in enumerate([novel, known])
    ]
    hits = scan("".join(copies))
    family = [x for x in hits if x.family == "mir-279"]
    assert len(family) == 40
    assert all(x.score > 0.9 and 35 <= x.copies <= 45 for x in family)
    # A hairpin that sinks may not even be folded, so it is looked for by its sequence.
    (once,), repeated = (
        [x for x in own if novel.sequence[20:-20] in x.sequence]
        for own in (scan("".join(copies[:2])), hits)
    )
    assert max(map(log_odds, repeated), default=-np.inf) < min(log_odds(once) - 3, -4.6)


def test_fifty_strains_keep_their_genes():
    cluster = sequence("fly")[CLUSTER]
    hits = scan({f"strain{k}": mutated(cluster, 0.01 * (k > 0), k) for k in range(50)})
    own = {x.start: x for x in hits if x.seqid == "strain0"}
    likely = [x for x in scan(cluster) if x.score > 0.5]
    assert len(likely) >= 5
    for alone in likely:
        assert own[alone.start].copies <= alone.copies + 1
        assert own[alone.start].evidence.repeat >= alone.evidence.repeat - 1


@pytest.mark.parametrize("clade", ["animal", "plant"])
def test_satellites_do_not_flood_the_output(clade):
    arm = noise(40)
    units = [
        "AT",
        "TTAGGG",
        arm + "GAAA" + mutated(reverse_complement(arm), 0.15, 1) + noise(87, 2),
    ]
    arrays = {f"array{k}": mutated(x * (100_000 // len(x)), 0.02, k) for k, x in enumerate(units)}
    assert len(scan(arrays, clade=clade, min_score=None)) == 0


def test_sequence_of_neither_kingdom_gets_both_models():
    assert scan(noise(200_000), clade="auto").clade == "animal+plant"


def test_the_default_cutoff_loosens_on_a_small_input_only():
    cutoffs = [
        scan("A" * size).default_min_score for size in (20_000, 200_000, 4_000_000, 5_000_000)
    ]
    assert cutoffs[0] < cutoffs[1] < cutoffs[2] == cutoffs[3]


def test_a_virus_pays_no_repeat_penalty():
    hits = scan(sequence("fly")[CLUSTER] + sequence("fly")[248_000:249_500] * 3, clade="virus")
    assert max(x.copies for x in hits) >= 3
    assert {x.evidence.repeat for x in hits} == {0}
    assert sum(x.score > 0.9 for x in hits) >= 32


def test_short_records_of_one_locus_are_no_tandem_repeat():
    locus = sequence("fly")[248_950:249_320]
    alone = scan(locus)
    hits = scan({f"strain{k}": locus for k in range(50)})
    assert len(hits) == 50 * len(alone) > 0
    assert min(x.evidence.repeat for x in hits) >= min(x.evidence.repeat for x in alone) - 1


def test_a_haplotig_costs_its_hairpins_little():
    hits = scan({"chromosome": sequence("fly"), "haplotig": sequence("fly")[CLUSTER]})
    doubled = {x.start: x for x in hits if x.seqid == "chromosome"}
    likely = [x for x in example("fly") if x.score > 0.1 and 240_000 < x.start < 260_000]
    assert len(likely) >= 5
    for alone in likely:
        assert doubled[alone.start].copies >= 2
        assert doubled[alone.start].evidence.repeat >= alone.evidence.repeat - 1


def test_the_exhaustive_scan_is_mirrored_too():
    piece = sequence("fly")[248_100:248_610]
    plain, mirrored = (scan(x, exhaustive=True) for x in (piece, reverse_complement(piece)))
    assert [(x.sequence, x.score) for x in plain] == [(x.sequence, x.score) for x in mirrored] != []
