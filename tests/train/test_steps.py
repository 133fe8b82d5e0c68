"""The whole recipe, on a tiny data folder of made-up genes and genomes."""

import csv
import gzip
import random
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from simulated_reads import Arm, random_dna, reverse_complement, simulate, write_collapsed
from simulated_reads import write_fasta as write_records

from scanner.api import Scanner
from scanner.evaluate.metrics import evaluate_scan
from scanner.evidence.scorer import TERMS
from scanner.models.files import model_bytes
from scanner.models.stem.network import StemNetwork
from scanner.sequences import decode
from scanner.train.recipe import bare, corpus
from scanner.train.recipe.sizes import Sizes
from scanner.train.recipe.steps import ANNOTATED, Recipe
from scanner.train.stem.network import Course

NETWORK = StemNetwork(16, 2, 4)  # one shape for all, so that it is compiled once
SIZES = Sizes(
    sieve=(NETWORK, Course(10, minings=1)),
    gate=(NETWORK, Course(70, 0.03, minings=2)),
    member=(NETWORK, Course(70, 0.03, minings=1)),
    members=1,
    shuffles=1,
    inverted=40,
    folded=(40, 40),
    sieve_passes=0.9,
    most_slack=1.0,
    held_out_weight=1.0,
    folds_per_mb=5000,
    fold_gain=3.0,
    cutoff=0.4,
)
GENOMES = {"beast": ("animal", ("embryo",)), "weed": ("plant", ())}
FAMILIES = range(28)
SECRET = 99  # the family that only the benchmark group has


def hairpin(clade, family):
    """A lower stem, arms at 10 to 32 and 48 to 70, and a loop that marks it as a gene."""
    stem = random_dna(random.Random(f"{clade} {family}"), 34)
    return stem + "CACACACACA" + reverse_complement(stem)


def precursor(rng, clade, species, family, group=""):
    return {
        "id": f"{species[:3]}-{'MIR' if clade == 'plant' else 'mir-'}{family}",
        "species": species,
        "clade": clade,
        "benchmark_group": group,
        "family": f"mir-{family}",
        "confidence": "curated",
        "arms": "10-32,48-70",
        "guide": "5p",
        "upstream": random_dna(rng, 110),
        "hairpin": hairpin(clade, family),
        "downstream": random_dna(rng, 110),
    }


def background(rng, length):
    """With an inverted repeat in every 500 bases, for want of the stems of a real genome."""
    arms = [random_dna(rng, 30) for _ in range(length // 500)]
    return "".join(
        random_dna(rng, 430) + x + random_dna(rng, 10) + reverse_complement(x) for x in arms
    )


def write_data(folder):
    rng = random.Random(0)
    for name in "genomes", "negatives", "benchmark", "reads":
        (folder / name).mkdir()
    rows = [
        precursor(rng, clade, species, family)
        for clade, names in (("animal", ("Alpha a", "Beta b")), ("plant", ("Delta d", "Eta e")))
        for number, species in enumerate(names)
        for family in FAMILIES[number:]
    ]
    rows += [precursor(rng, "animal", "Gamma g", family, "flies") for family in (0, SECRET)]
    with gzip.open(folder / "precursors.tsv.gz", "wt") as file:
        table = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        table.writeheader()
        table.writerows(rows)
    for clade, names in corpus.GENOMES.items():
        for name in names + corpus.BENCHMARK_GENOMES[clade]:
            text = hairpin(clade, 1) + background(rng, 3000)
            write_records(folder / "genomes" / f"{name}.fa.gz", [(name, text)])
    write_records(folder / "negatives" / "other.fa", [("other", background(rng, 1000))])
    for name, (clade, libraries) in GENOMES.items():
        genes = [hairpin(clade, family) for family in (0, 1, 2, 3, SECRET, SECRET + 1)]
        text = "".join(background(rng, 1000) + x for x in genes) + background(rng, 500)
        starts = [text.index(x) for x in genes]
        write_records(folder / "benchmark" / f"{name}.fa.gz", [("chr", text)])
        lines = (f"chr\t{x + 10}\t{x + 70}\tgene{x}\t0\t+\n" for x in starts)
        (folder / "benchmark" / f"{name}.truth.bed").write_text("".join(lines))
        arms = [Arm(x + at, x + at + 22, "+", n) for x in starts for at, n in ((10, 90), (48, 9))]
        for library in libraries:
            inserts = simulate(text, arms, background=100)
            write_collapsed(folder / "reads" / f"{library}.fa.gz", inserts)
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus, "BLOCK", 1000)
        patch.setattr(bare, "EACH", 20)
        patch.setattr(bare, "MADE_UP", 3)
        yield write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def recipe(data, tmp_path_factory):
    sizes = {"animal": SIZES, "plant": replace(SIZES, shuffles=0, inverted=0)}
    return Recipe(data, tmp_path_factory.mktemp("work"), sizes, GENOMES)


@pytest.fixture(scope="module")
def shipped(recipe):
    return recipe.shipped_model()


def steps_saved(recipe):
    return Counter(x.name.rpartition("-")[0] for x in recipe.work.iterdir())


def test_the_benchmark_corpus_holds_nothing_of_the_benchmark_groups(data):
    guarded, whole = (corpus.read_corpus(data, x, np.random.default_rng(0)) for x in (True, False))
    secret = [x for x in whole.precursors if x.species == "Gamma g"]
    assert len(secret) == 2 and set(whole.precursors) - set(guarded.precursors) == set(secret)
    for own, has in (guarded, False), (whole, True):
        text = decode(own.background).replace("U", "T")
        assert [x.upstream in text for x in secret] == [has] * 2
        assert ("human_chr1_slices" in {x.name for x in own.genomes}) == has
        assert hairpin("animal", 1)[10:32] not in text  # a known gene is no negative


def test_no_read_of_the_worm_fits_the_evidence():
    assert ANNOTATED["worm"][1] == ()
    assert not any("worm" in x for _, libraries in ANNOTATED.values() for x in libraries)


@pytest.mark.parametrize("name", GENOMES)
def test_the_recipe_makes_a_model_that_scans(data, shipped, name, tmp_path):
    clade, libraries = GENOMES[name]
    (tmp_path / "model").write_bytes(model_bytes(shipped))
    scan = Scanner(model=tmp_path / "model", clade=clade, min_score=0, threads=1).scan(
        data / "benchmark" / f"{name}.fa.gz",
        reads=[data / "reads" / f"{x}.fa.gz" for x in libraries],
    )
    figures = evaluate_scan(scan, data / "benchmark" / f"{name}.truth.bed", resamples=0).figures
    assert figures["average_precision"] > 0.6
    assert len({x.family for x in scan if x.score > 0.5} - {None}) >= 3
    assert set(shipped.of(clade).weights) == {x.name for x in TERMS}


def test_only_the_shipped_model_knows_the_benchmark_groups_family(recipe, shipped):
    benchmark = recipe.benchmark_model(left_out="")
    names = (set(x.animal.families.names) for x in (shipped, benchmark))
    assert set.difference(*names) == {f"mir-{SECRET}"}
    assert shipped.animal.weights == benchmark.animal.weights != recipe.first_guess.animal.weights


def test_a_second_run_repeats_no_step(recipe, shipped):
    before = steps_saved(recipe)
    assert model_bytes(replace(recipe).shipped_model()) == model_bytes(shipped)
    assert steps_saved(recipe) == before


def test_other_labels_remake_the_fit_unless_their_genome_is_left_out(recipe, shipped, tmp_path):
    other = replace(recipe, data=shutil.copytree(recipe.data, tmp_path / "data"))
    truth = other.data / "benchmark" / "weed.truth.bed"
    truth.write_text("".join(truth.read_text().splitlines(keepends=True)[:2]))
    without = model_bytes(recipe.benchmark_model("weed"))
    before = steps_saved(recipe)
    assert model_bytes(other.benchmark_model("weed")) == without
    assert other.benchmark_model("").plant.weights != shipped.plant.weights
    assert steps_saved(recipe) - before == {"weed": 1, "plant-fit": 1}
