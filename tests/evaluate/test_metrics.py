import json
import random
from dataclasses import replace

import pytest
from example_hits import example_scan
from sklearn.metrics import average_precision_score

from scanner.api import Result
from scanner.evaluate.matching import best_of_overlapping, covered_loci, covers, match_calls
from scanner.evaluate.metrics import evaluate, evaluate_scan
from scanner.formats.annotations import Locus


def locus(start, score=None, length=60, strand="+", **fields):
    return Locus("c", start, start + length, strand, score=score, **fields)


def test_figures_worked_by_hand():
    known = [
        locus(1000, arm_starts=frozenset({1000, 1038})),
        locus(2000, own_family=True),
        locus(3000, own_family=True),
        locus(4000),
        locus(5000, neutral=True),
    ]
    calls = [
        locus(1000, 0.9, arm_starts=frozenset({1000, 1039})),  # true
        locus(5000, 0.85),  # neither
        locus(1010, 0.8),  # false, as the gene is taken
        locus(2030, 0.7, strand="-"),  # true, by exactly half
        locus(4031, 0.6),  # false, by one base
        locus(3000, 0.6),  # true, but tied with a false call
        locus(3900, 0.5, length=221),  # false, as too long
    ]
    figures = evaluate(match_calls(calls, known), megabases=1).figures
    assert figures == pytest.approx(
        {
            "genes": 4,
            "calls": 7,
            "average_precision": (1 + 2 / 3 + 3 / 5) / 4,
            "best_f1": 6 / 9,
            "precision": 0.5,
            "recall": 0.75,
            "false_per_mb": 3,
            "recall_at_0.1": 0.25,
            "own_recall_at_0.1": 0,
            "recall_at_1": 0.5,
            "own_recall_at_1": 0.5,
            "recall_at_10": 0.75,
            "own_recall_at_10": 1,
            **dict.fromkeys(("shared_recall", "shared_named", "shared_misnamed"), 0),
            "right_strand": 2 / 3,
            "exact_arm_starts": 0.5,
        }
    )


def test_a_gene_of_both_strands_may_be_called_once_on_each():
    calls = [locus(0, 1 - i / 10, strand=strand) for i, strand in enumerate("++--")]
    assert match_calls(calls, [locus(0, strand=".")]).false.tolist() == [False, True, False, True]


def test_rank_breaks_ties():
    calls = [locus(500, 1, rank=2), locus(0, 1, rank=1)]
    assert evaluate(match_calls(calls, [locus(0)]), None).figures["average_precision"] == 1


@pytest.mark.parametrize("seed", range(10))
def test_average_precision_equals_scikit_learn(seed):
    rng = random.Random(seed)
    labels = [rng.random() < 0.3 for _ in range(80)]
    scores = [round(rng.random() + 0.4 * label, 1) for label in labels]
    calls = [locus(100 * i, score) for i, score in enumerate(scores)]
    genes = [locus(100 * i) for i, label in enumerate(labels) if label]
    result = evaluate(match_calls(calls, genes), 1, resamples=100)
    value = result.figures["average_precision"]
    assert value == pytest.approx(average_precision_score(labels, scores))
    low, high = result.intervals["average_precision"]
    assert low < value < high


@pytest.mark.parametrize("seed", range(10))
def test_the_search_for_overlaps_misses_none(seed):
    rng = random.Random(seed)
    calls, loci = (
        [locus(rng.randrange(3000), length=rng.choice([20, 60, 150, 900])) for _ in range(60)]
        for _ in range(2)
    )
    pairs = {(i, j) for i, x in enumerate(calls) for j, y in enumerate(loci) if covers(x, y)}
    assert {(i, j) for i, row in covered_loci(calls, loci).items() for j in row} == pairs


def test_merging_keeps_the_best_window():
    windows = [locus(0, 0.5), locus(20, 0.9), locus(40, 0.6), locus(60, 0.1)]
    assert [x.start for x in best_of_overlapping(windows)] == [20, 60]


def test_command_on_our_gff_and_another_tools_bed(tmp_path, mirscan, fly_fa, fly_bed):
    scan = example_scan(fly_fa, fly_bed)
    known = tmp_path / "known.bed"
    rows = fly_bed.read_text().replace("chr2R", "2R").splitlines(keepends=True)
    known.write_text("".join(rows[2:]))
    (tmp_path / "ignore.bed").write_text(rows[0])
    options = "--known", known, "--ignore", tmp_path / "ignore.bed"
    gff, bed, plot = tmp_path / "hits.gff.gz", tmp_path / "hits.bed", tmp_path / "curve.png"
    Result.of(scan).write(gff)
    Result.of(scan).write(bed)

    run = mirscan("evaluate", gff, *options, "--json", "--plot", plot)
    figures = json.loads(run.stdout)
    assert (figures["precision"], figures["recall"], figures["false_per_mb"]) == (0.875, 1, 2.5)
    assert "2R_slice to chr2R_slice" in run.stderr
    assert plot.read_bytes().startswith(b"\x89PNG")

    run = mirscan("evaluate", bed, *options)
    assert "\nprecision\t0.875\t" in run.stdout
    assert "false_per_mb" not in run.stdout
    assert "give --mb" in run.stderr

    assert "needed here" in mirscan("evaluate", gff, "--known", fly_fa, code=1).stderr
    assert evaluate_scan(scan, fly_bed).figures["average_precision"] == pytest.approx(1)


def test_command_on_a_region_with_no_hits(tmp_path, mirscan, fly_fa, fly_bed):
    regions = (("chr2R_slice", 0, 230_000),)
    scan = replace(example_scan(fly_fa, fly_bed), hits=(), regions=regions)
    Result.of(scan).write(tmp_path / "hits.gff")
    options = "--known", fly_bed, "--json", "--plot", tmp_path / "curve.svg"
    run = mirscan("evaluate", tmp_path / "hits.gff", *options)
    figures = json.loads(run.stdout)
    assert (figures["genes"], figures["calls"], figures["recall"]) == (1, 0, 0)
    assert "warning: only 0 of 1 known genes" in run.stderr
