"""`mirscan classify`, and the scores of ready-made hairpins."""

import csv
import gzip
import io
from dataclasses import replace

import numpy as np
import pytest
from example_hairpins import known_hairpins, other_hairpins, write_fasta
from scipy.special import expit, logit

from scanner import classify as ready
from scanner.folding import fold
from scanner.models.files import ARCHITECTURES, load_model
from scanner.parallel.executors import open_executor
from scanner.sequences import decode, reverse_complement


@pytest.fixture(scope="module")
def genes(fly_fa):
    return known_hairpins(fly_fa, margin=10)


@pytest.fixture(scope="module")
def others(fly_fa):
    return other_hairpins(fly_fa, 60)


@pytest.fixture(scope="module")
def model():
    return load_model("mirscan")


def classify(sequences, model, clade="auto", threads=1):
    records = [(str(k), x) for k, x in enumerate(sequences)]
    with open_executor(model, threads) as executor:
        return list(ready.classify_records(records, model, clade, executor))


def scores(*arguments):
    return np.array([x.score for x in classify(*arguments)])


def test_a_half_parts_genes_from_other_hairpins(model, genes, others, arabidopsis_fa):
    verdicts = classify(genes + known_hairpins(arabidopsis_fa), model)
    assert np.mean([x.score >= 0.5 for x in verdicts]) >= 0.7
    assert (verdicts[len(genes)].family, verdicts[len(genes)].clade) == ("MIR395", "plant")
    assert np.mean(scores(others, model) >= 0.5) <= 0.25


@pytest.mark.parametrize("name", list(ARCHITECTURES)[1:])
def test_each_published_model_prefers_genes(name, genes, others):
    model = load_model(name)
    assert scores(genes, model, "animal").mean() > scores(others, model, "animal").mean()


def test_auto_takes_the_better_clade_and_pays_for_its_second_chance(model, genes, others):
    auto, animal, plant = (scores(genes + others, model, x) for x in ("auto", "animal", "plant"))
    better = np.maximum(animal, plant)
    assert auto == pytest.approx(expit(logit(better) - model.animal.bare.either), abs=0.002)
    assert np.sum(auto[len(genes) :] >= 0.5) <= np.sum(animal[len(genes) :] >= 0.5) + 3


@pytest.mark.parametrize("clade", ["auto", "animal", "plant"])
def test_simple_repeats_and_perfect_palindromes_are_no_genes(model, clade):
    assert scores(["GC" * 50, "AU" * 50, "CAG" * 15 + "CUG" * 15], model, clade).max() < 0.3
    rng = np.random.default_rng(0)
    arms = [rng.integers(4, size=size, dtype=np.uint8) for size in range(30, 70, 2)]
    palindromes = [
        decode(x) + "GAAA"[: len(x) % 4 * 2] + decode(reverse_complement(x)) for x in arms
    ]
    assert np.mean(scores(palindromes, model, clade) >= 0.5) <= 0.15


def test_a_classifier_of_both_clades_names_neither(model, genes):
    shared = classify(genes, replace(model, plant=model.animal))
    assert shared == [x._replace(clade="") for x in classify(genes, model, "animal")]


def test_batches_and_workers_change_nothing(model, genes, others, monkeypatch):
    whole = classify(genes + others, model, "animal")
    monkeypatch.setattr(ready, "BATCH_RECORDS", 7)
    assert classify(genes + others, model, "animal", threads=2) == whole


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_any_letters_get_a_score(name):
    rng = np.random.default_rng(0)
    sequences = ["".join(rng.choice(list("ACGTacguNRY"), x)) for x in rng.integers(150, size=20)]
    sequences += ["", "A", "N" * 80, "G" * 12 + "AAAA" + "C" * 12, "GC" * 200]
    found = scores(sequences, load_model(name), "animal")
    assert len(found) == len(sequences) and np.all((found >= 0) & (found <= 1))


def test_every_record_gets_a_row_in_order(mirscan, genes, tmp_path):
    gene = genes[1]
    records = [
        (b"007", gene),
        (b"007", gene.lower().replace("u", "t")),
        (b"empty", ""),
        (b'"a,b;\xe9', "R" + gene[1:]),
        (b"mature", gene[10:32]),
    ]
    fasta = b"".join(b">%s about\r\n%s\r\n" % (name, x.encode()) for name, x in records)
    result = mirscan("classify", "-", "-o", tmp_path / "out.tsv.gz", input=fasta, text=False)
    text = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode("latin-1")
    rows = list(csv.DictReader(io.StringIO(text), dialect="excel-tab"))
    assert text.startswith("id\tscore\t")
    assert [x["id"].encode("latin-1") for x in rows] == [name for name, _ in records]
    assert rows[0] == rows[1] and float(rows[0]["score"]) >= 0.5
    assert (rows[0]["structure"], float(rows[0]["mfe"])) == (fold(gene).structure, fold(gene).mfe)
    assert rows[2]["score"] == rows[4]["score"] == "0.0000"
    assert b"2 of 5 records form fewer than 10 base pairs" in result.stderr


def test_a_long_record_is_refused_before_any_row(mirscan, genes, tmp_path):
    path = write_fasta(tmp_path / "h.fa", [*genes * 100, "A" * (ready.MAX_LENGTH + 1)])
    result = mirscan("classify", path, code=1)
    assert "h900 is longer than the limit of 3,000 nt" in result.stderr and not result.stdout


def test_the_input_is_never_overwritten(mirscan, genes, tmp_path):
    path = write_fasta(tmp_path / "h.fa", genes)
    assert "is also an input" in mirscan("classify", path, "-o", path, code=2).stderr
    assert path.read_text().startswith(">h0\n")
