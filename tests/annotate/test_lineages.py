import json
import random
from dataclasses import replace

import pytest
from placed_hits import hit_at, result_of

from scanner.annotate.lineages import TABLE, TABLE_VERSION, completeness, lineages
from scanner.errors import UsageError
from scanner.hits import Cutoffs
from scanner.models.files import DEFAULT_MODEL, load_model

TREE = lineages().tree
NARROWEST = [x for x in TREE if all(lineage.parent != x for lineage in TREE.values())]


def scan_of(families, clade="animal", score=0.9, **changes):
    return result_of(*(hit_at(0, x, score=score) for x in families), clade=clade, **changes)


def genome_of(lineage, share=1.0, seed=0):
    rng = random.Random(seed)
    families = [x for x, p in TREE[lineage].chances.items() if p > 0.3 and rng.random() < share]
    return scan_of(families, "plant" if "plants" in lineages().path(lineage) else "animal")


@pytest.mark.parametrize("lineage", NARROWEST)
def test_a_whole_genome_gets_its_lineage_and_a_part_gets_none_that_is_wrong(lineage):
    whole = completeness(genome_of(lineage))
    assert (whole.lineage, whole.missing) == (lineage, ())
    assert completeness(replace(genome_of(lineage), clade="animal+plant")).lineage == lineage
    for seed in range(20):
        part = completeness(genome_of(lineage, seed / 20, seed))
        assert part.lineage in lineages().path(lineage)


def test_stray_names_do_not_move_a_genome():
    insect = [hit.family for hit in genome_of("insects").hits]
    assert completeness(scan_of([*insect, "mir-122", "mir-430", "mir-54"])).lineage == "insects"


def test_a_family_counts_only_above_the_cut_off():
    assert completeness(scan_of(["let-7", "let-7", None])).counts["let-7"] == 2
    assert "let-7" in completeness(scan_of(["let-7"], score=0.432)).missing
    assert "let-7" in completeness(scan_of(["let-7"], score=0.4321)).found
    assert "let-7" in completeness(scan_of(["let-7"], cutoffs=Cutoffs(min_score=0.95))).missing


def test_families_that_differ_only_in_name_count_as_one():
    counts = completeness(scan_of(["MIR156", "MIR157", "MIR165"], "plant")).counts
    assert (counts["MIR156"], counts["MIR166"], "MIR157" in counts) == (2, 1, False)


@pytest.mark.parametrize(
    ("scan", "lineage"),
    [
        (scan_of(["mir-BART1"], "virus"), "viruses"),
        (scan_of([], "animal+plant"), "unknown"),
        (replace(genome_of("insects"), regions=(("chr1", 0, 500),)), "insects"),
    ],
)
def test_nothing_is_missing_where_a_gap_is_no_loss(scan, lineage):
    found = completeness(scan)
    assert (found.lineage, found.expected, found.missing) == (lineage, (), ())


def test_a_lineage_can_be_given():
    found = completeness(genome_of("insects"), "Birds-and-reptiles")
    assert found.lineage == "birds and reptiles"
    assert "mir-122" in found.missing and found.counts["bantam"] == 1
    with pytest.raises(UsageError, match=r"no lineage is called 'bugs'.*insects"):
        completeness(scan_of([]), "bugs")


def test_only_families_that_the_model_can_name_are_expected():
    model = load_model(DEFAULT_MODEL)
    named = {*model.animal.families.names, *model.plant.families.names}
    assert {x for lineage in TREE.values() for x in lineage.expected} <= named
    assert "mir-54" in completeness(scan_of([]), "nematodes").expected
    blind = scan_of([], model="mirscan-benchmark")
    assert "mir-54" not in completeness(blind, "nematodes").expected
    assert json.loads(TABLE.read_text())["version"] == TABLE_VERSION
