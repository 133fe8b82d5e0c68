"""`mirscan train`: mining, refitting, and the models that come out."""

from dataclasses import replace

import numpy as np
import pytest
from example_hairpins import known_hairpins, other_hairpins, write_fasta
from scipy.special import expit

from scanner.api import Scanner
from scanner.errors import DataError
from scanner.evaluate.metrics import evaluate_scan
from scanner.evidence.scorer import CANDIDATE, Scorer
from scanner.folding import fold
from scanner.formats.annotations import read_annotation
from scanner.genome.readers import read_genome
from scanner.models.files import ARCHITECTURES, load_model, model_bytes
from scanner.models.model import reweighted
from scanner.train.calibration import Sample
from scanner.train.mining import mine_genome, thin
from scanner.train.refitting import CAUTIOUS_GAP, cautious_weights, even_offset, refitted
from scanner.train.training import TRAINERS, Training, clade_of


@pytest.fixture(scope="module")
def base():
    return load_model("mirscan")


def mine(fasta, loci, model):
    with read_genome([fasta]) as genome:
        return mine_genome(genome, loci, model, "auto", np.random.default_rng(0), threads=1)


@pytest.fixture(scope="module")
def mined(fly_fa, fly_bed, base):
    return mine(fly_fa, read_annotation(fly_bed).loci, base)


def assert_scans_well(path, fasta, bed):
    scan = Scanner(model=path, threads=1).scan(fasta)
    figures = evaluate_scan(scan, bed, resamples=0).figures
    assert figures["recall"] >= 0.7 and figures["precision"] >= 0.6


def test_every_architecture_has_a_trainer():
    assert list(TRAINERS) == list(ARCHITECTURES)


def test_the_clade_is_told_from_the_positives(fly_fa, arabidopsis_fa):
    clades = [clade_of(list(map(fold, known_hairpins(x, 10)))) for x in (fly_fa, arabidopsis_fa)]
    assert clades == ["animal", "plant"]


def test_each_gene_is_mined_once_and_both_classes_have_flanks(mined, fly_fa):
    true, false = (mined.data.take(x).hairpins for x in (mined.data.labels, ~mined.data.labels))
    cores = known_hairpins(fly_fa, margin=-10)
    assert mined.clade == "animal" and len(true) == len(cores) and len(false) > 100
    assert all(any(core in x.sequence for x in true) for core in cores)
    assert not any(core in x.sequence for x in [*false, *mined.ordinary] for core in cores)
    assert all(x.upstream or x.downstream for x in mined.data.hairpins)


def test_a_recognised_gene_that_is_not_listed_is_no_negative(arabidopsis_fa, arabidopsis_bed, base):
    mined = mine(arabidopsis_fa, read_annotation(arabidopsis_bed).loci[1:], base)
    data, unlisted = mined.data, known_hairpins(arabidopsis_fa, margin=-20)[0]
    assert mined.clade == "plant" and data.labels.sum() == 4
    assert not any(unlisted in x.sequence for x in data.hairpins)


def test_an_annotation_of_another_assembly_is_refused(fly_fa, fly_bed, base):
    gene = read_annotation(fly_bed).loci[0]
    loci = [replace(gene, start=x, end=x + 70) for x in range(1000, 200_000, 4000)]
    with pytest.raises(DataError, match="another assembly"):
        mine(fly_fa, loci, base)


@pytest.mark.parametrize("architecture, tune", [("mirscan", True), ("h-dnn", False)])
def test_a_model_from_a_genome_is_seeded_and_scans_it_well(
    architecture, tune, mined, base, fly_fa, fly_bed, tmp_path
):
    first, second = (Training(base, architecture, tune, 1).on_genome(mined).model for _ in range(2))
    assert model_bytes(first) == model_bytes(second)
    assert first.animal.classifier.architecture == architecture
    assert first.plant.classifier is (base.plant if tune else first.animal).classifier
    (tmp_path / "model").write_bytes(model_bytes(first))
    assert_scans_well(tmp_path / "model", fly_fa, fly_bed)


def test_a_model_from_fasta_serves_classify_and_scans(mirscan, fly_fa, fly_bed, tmp_path):
    genes, others = known_hairpins(fly_fa, margin=10), other_hairpins(fly_fa, 60)
    true = write_fasta(tmp_path / "true.fa", [*genes, ""])
    false = write_fasta(tmp_path / "false.fa", [*others, genes[0]])
    path = tmp_path / "own.safetensors"
    result = mirscan("train", "--arch=h-dnn", "--positives", true, "--negatives", false, "-o", path)
    figures = dict(line.split("\t") for line in result.stdout.splitlines())
    assert figures["validation_positives"] == "2" and 0 <= float(figures["auroc"]) <= 1
    assert "also positives" in result.stderr and "under 10 pairs" in result.stderr
    assert "9 animal miRNAs" in mirscan("models", path).stdout
    assert mirscan("classify", true, "--model", path).stdout.count("\n") == 11
    assert_scans_well(path, fly_fa, fly_bed)


@pytest.mark.parametrize(
    "arguments, code, message",
    [
        ("--positives a.fa", 2, "or else --genome and --known"),
        ("--genome a.fa --known a.bed --negatives a.fa", 2, "or else --genome and --known"),
        ("--positives a.fa --negatives a.fa --init mirscan --arch h-dnn", 2, "cannot be tuned"),
        ("--positives a.fa --negatives a.fa", 1, "is also in a.fa"),
        ("--positives a.fa --negatives b.fa --init a.fa", 1, "not a mirscan model"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(mirscan, tmp_path, arguments, code, message):
    write_fasta(tmp_path / "a.fa", ["ACGU" * 20])
    result = mirscan("train", *arguments.split(), "-o", "model", code=code, cwd=tmp_path)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert [x.name for x in tmp_path.iterdir()] == ["a.fa"]


def test_thinned_rows_stand_for_all():
    rng = np.random.default_rng(0)
    rows, chances = thin(rng.uniform(0.1, 1, 50_000), 5000, rng)
    assert len(rows) == pytest.approx(5000, rel=0.05)
    assert np.sum(1 / chances) == pytest.approx(50_000, rel=0.05)


def test_even_odds_ignore_the_sizes_of_the_classes():
    labels = np.arange(20_000) < 2000
    odds = np.random.default_rng(0).normal(np.where(labels, 9, 5))
    assert even_offset(odds, labels) == pytest.approx(-7, abs=0.1)


@pytest.mark.parametrize("scale", [0.1, 1, 100])
def test_easy_negatives_earn_a_classifier_little_trust(base, scale):
    labels, screen = np.arange(200) < 100, base.animal.screen
    logits = scale * np.random.default_rng(0).normal(np.where(labels, 30, -10))
    hairpin = cautious_weights(screen, logits, labels)["hairpin"]
    gain = hairpin["bias"] + hairpin["classifier"] * logits - screen["hairpin"]["bias"]
    assert np.median(gain[labels]) == pytest.approx(0, abs=1e-6)
    assert gain[~labels].mean() == pytest.approx(-CAUTIOUS_GAP, abs=0.1)


def test_many_genes_recover_the_true_weights(base):
    rng, table = np.random.default_rng(0), np.zeros(20_000, CANDIDATE)
    table["logit"], table["anchor"] = rng.normal(size=len(table)), -10
    table["variety"] = table["stability"] = 1
    truth = reweighted(base.animal.weights, "hairpin", bias=-1.0, classifier=2.0)
    true = rng.random(len(table)) < expit(Scorer(truth).odds(table))
    fitted = refitted(base.animal, Sample(table, true, np.full(len(table), 0.001))).weights[
        "hairpin"
    ]
    assert (fitted["bias"], fitted["classifier"]) == pytest.approx((-1, 2), abs=0.15)
