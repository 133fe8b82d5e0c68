import random
import re
from dataclasses import replace

import pytest
from made_up_scans import made_up_scan

from scanner.api import Result, Scanner, read_hits
from scanner.cutoffs import apply_cutoffs
from scanner.errors import DataError
from scanner.evaluate.matching import match_calls
from scanner.evaluate.metrics import evaluate
from scanner.evaluate.tuning import Goal, tune_on_known, tune_on_scores
from scanner.formats.annotations import locus_of
from scanner.formats.profiles import Profile, format_profile, load_profile
from scanner.hits import Cutoffs
from scanner.models.files import load_model

BASE = replace(made_up_scan(1, {"chr1": 10**7}), model="mirscan", weights="0123456789ab")


def scan_of(rows):
    """A scan from each call's score, energy and truth, and its known genes."""
    hits, genes, model = [], [], BASE.hits[0]
    for rank, (score, mfe, is_gene) in enumerate(sorted(rows, reverse=True), 1):
        shift = 1000 * rank - model.start
        arms = tuple(replace(x, start=x.start + shift, end=x.end + shift) for x in model.arms)
        place = {"start": model.start + shift, "end": model.end + shift, "arms": arms}
        hits.append(
            replace(model, id=f"h{rank}", rank=rank, score=score, mfe=mfe, family=None, **place)
        )
        genes += [locus_of(hits[-1])] * is_gene
    return replace(BASE, hits=tuple(hits), cutoffs=Cutoffs(0.0)), genes


def calibrated(seed, count=2000):
    rng = random.Random(seed)
    scores = [round(rng.random() ** 6, 4) for _ in range(count)]
    return scan_of([(x, round(rng.uniform(-45, -18), 1), rng.random() < x) for x in scores])


def figures_at(scan, genes, cutoffs):
    calls = [locus_of(hit) for hit in apply_cutoffs(scan, cutoffs).hits]
    return evaluate(match_calls(calls, genes), None, resamples=0).figures


@pytest.mark.parametrize(
    ("goal", "min_score"),
    [(Goal(), 0.55), (Goal(precision=0.9), 0.75), (Goal(recall=1), 0.1), (Goal(recall=0.5), 0.75)],
)
def test_the_cut_off_falls_halfway_to_the_next_call(goal, min_score):
    scores = 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2
    scan, genes = scan_of(zip(scores, [-40] * 8, [1, 1, 0, 1, 0, 0, 0, 1], strict=True))
    assert tune_on_known(scan, genes, goal).cutoffs == Cutoffs(min_score, -30)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("figure", ["precision", "recall"])
def test_a_goal_is_met_and_holds_on_new_data(seed, figure):
    scan, genes = calibrated(seed)
    tuning = tune_on_known(scan, genes, Goal(**{figure: 0.8}))
    fitted = figures_at(scan, genes, tuning.cutoffs)[figure]
    assert fitted >= 0.8
    assert getattr(tuning.fitted, figure)[0] == pytest.approx(fitted)
    assert getattr(tuning.validated, figure)[0] == pytest.approx(0.8, abs=0.04)
    fresh = figures_at(*calibrated(seed + 10), tuning.cutoffs)
    assert fresh[figure] == pytest.approx(0.8, abs=0.1)


def test_cross_validation_shows_an_overfit():
    scan, genes = calibrated(0, count=100)
    tuning = tune_on_known(scan, genes, Goal())
    assert tuning.validated.f1[0] < tuning.fitted.f1[0]


def test_the_energy_limit_is_tightened_where_that_helps():
    rows = [(0.9, -40 - i / 10, True) for i in range(30)] + [(0.95, -35, False)] * 30
    tuning = tune_on_known(*scan_of(rows), Goal())
    assert (tuning.cutoffs.max_mfe, tuning.validated.f1[0]) == (-40, 1)


def test_weighting_false_calls_gives_a_stricter_cut_off():
    plain, weighted = (tune_on_known(*calibrated(0), Goal(), x).cutoffs for x in (1, 40))
    assert weighted.min_score > plain.min_score + 0.2


def test_a_goal_out_of_reach_names_the_most():
    scan, genes = scan_of([(0.9, -30, True), (0.1, -30, True)])
    with pytest.raises(DataError, match=r"no cut-off gives recall 0.9.* is 0.5"):
        tune_on_known(apply_cutoffs(scan, Cutoffs(0.5)), genes, Goal(recall=0.9))


def test_a_profile_is_never_looser_than_its_scan():
    scan, genes = scan_of([(0.9, -30, True), (0.6, -30, True)])
    cutoffs = Cutoffs(0.5, -28)
    assert tune_on_known(apply_cutoffs(scan, cutoffs), genes, Goal()).cutoffs == cutoffs


@pytest.mark.parametrize("precision", [0.5, 0.8, 0.95])
def test_calibrated_scores_stand_in_for_known_genes(precision):
    scan, genes = calibrated(0)
    tuning = tune_on_scores(scan, Goal(precision=precision))
    scores = [hit.score for hit in apply_cutoffs(scan, tuning.cutoffs).hits]
    assert precision <= sum(scores) / len(scores) < precision + 0.01
    assert tuning.fitted.precision[0] == pytest.approx(sum(scores) / len(scores))
    true = figures_at(scan, genes, tuning.cutoffs)["precision"]
    assert true == pytest.approx(precision, abs=0.08)


def test_a_named_hit_counts_as_its_score_says():
    scan, _ = scan_of([(0.4, -30, False), (0.01, -30, False)])
    scan = replace(scan, hits=(replace(scan.hits[0], family="MIR-1"), scan.hits[1]))
    assert tune_on_scores(scan, Goal(precision=0.3)).fitted.true.tolist() == [0.4]
    with pytest.raises(DataError, match=r"the most that this scan reaches is 0\.4"):
        tune_on_scores(scan, Goal(precision=0.8))
    with pytest.raises(DataError, match="nothing to tune on"):
        tune_on_scores(scan, Goal())


@pytest.fixture
def folder(tmp_path):
    scan, genes = calibrated(0, count=300)
    Result.of(scan).write(tmp_path / "all.gff")
    for name, shift in ("known.bed", 0), ("shifted.bed", 500):
        rows = (f"1\t{x.start + shift}\t{x.end + shift}\t{x.name}\n" for x in genes)
        (tmp_path / name).write_text("".join(rows))
    return tmp_path


def test_command_on_a_saved_scan(mirscan, folder):
    arguments = "all.gff", "--known", "known.bed", "--precision", 0.8, "-o", "species.toml"
    run = mirscan("tune", *arguments, cwd=folder)
    kept = read_hits(folder / "all.gff").filter(profile=folder / "species.toml")
    assert f"keeps {len(kept)} of 300 calls" in run.stdout
    assert "cross-validation" in run.stdout
    assert "1 to chr1" in run.stderr
    assert "training set" in run.stderr
    assert (folder / "species.pr.png").read_bytes().startswith(b"\x89PNG")


def test_without_known_genes_nothing_claims_a_recall(mirscan, folder):
    arguments = "all.gff", "--precision", 0.8, "-o", "rough.toml", "--plot", "curve.svg"
    run = mirscan("tune", *arguments, cwd=folder)
    saved, drawn = ((folder / name).read_text() for name in ("rough.toml", "curve.svg"))
    assert "precision 0.80" in run.stdout and "rough" in run.stderr
    assert "Expected precision" in drawn
    assert not re.search(r"recall|\bF1\b", run.stdout + run.stderr + saved + drawn, re.IGNORECASE)
    assert load_profile(folder / "rough.toml").weights == BASE.weights


@pytest.mark.parametrize("same", [True, False, None], ids=["same", "other", "unsaid"])
def test_a_profile_for_other_weights_works_with_a_warning(same, tmp_path, caplog):
    checksum = load_model("mirscan").checksum
    weights = {True: checksum, False: BASE.weights, None: ""}[same]
    profile = tmp_path / "species.toml"
    profile.write_text(format_profile(Profile("mirscan", None, Cutoffs(0.5), weights)))
    scan = replace(scan_of([(0.9, -30, True), (0.1, -30, True)])[0], weights=checksum)
    assert len(Result.of(scan).filter(profile=profile)) == 1
    assert Scanner(profile=profile).cutoffs == Cutoffs(0.5)
    assert ["tune again" in x for x in caplog.messages] == [True] * (0 if same else 2)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--known", "shifted.bed"], 1, "another assembly or species: only 0 of"),
        (["--precision", 0.8, "--recall", 0.8], 2, "not both"),
        (["--recall", 0.8], 2, "--recall needs --known"),
        (["--model", "mirscan"], 2, "other weights"),
        (["--plot", "curve.txt"], 2, "must end in"),
        (["known.bed"], 2, "after --known"),
    ],
)
def test_command_refuses_and_writes_nothing(mirscan, folder, arguments, code, message):
    before = set(folder.iterdir())
    run = mirscan("tune", "all.gff", *arguments, "-o", "species.toml", cwd=folder, code=code)
    assert message in run.stderr.splitlines()[-1]
    assert set(folder.iterdir()) == before


def test_a_genome_and_its_saved_scan_give_the_same_profile(mirscan, tmp_path, fly_fa, fly_bed):
    mirscan(fly_fa, "--min-score", 0, "-o", tmp_path / "all.gff")
    genome, saved = (
        mirscan("tune", source, "--known", fly_bed, "-o", "-").stdout
        for source in (fly_fa, tmp_path / "all.gff")
    )
    assert genome == saved
    assert "On the 9 known genes" in genome
