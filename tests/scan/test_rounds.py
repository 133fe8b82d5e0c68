"""A scan at the default cut-off folds little, and gives the very hits of one that folds all."""

import subprocess
import sys
from dataclasses import replace

import pytest
from example_scans import EXAMPLES, finding, genes, listed, log_odds, sequence

from scanner.api import Scanner
from scanner.evidence.term import chance_of

CLADES = {"fly": "animal", "arabidopsis": "plant"}


def scan(name, min_score, **limits):
    """As of a large genome, whose cut-off does not loosen. Also the number of batches folded."""
    scanner, steps = Scanner(clade=CLADES[name], min_score=min_score, threads=1), []
    for clade in CLADES.values():
        part = scanner.model.of(clade)
        own = replace(part.limits, small_input=1, fold=-10, **limits)
        scanner.model = scanner.model.with_clade(clade, replace(part, limits=own))
    result = scanner.scan(sequence(name), progress=lambda task, *_: steps.append(task))
    return result, steps.count("Folding")


@pytest.mark.parametrize("name", CLADES)
def test_a_looser_cut_off_only_adds_hits_below_the_default(name):
    (default, few), (everything, many) = scan(name, None), scan(name, 0)
    assert list(default) == listed(everything) != []
    assert len(everything) > len(default) and few < many
    for min_score in 0.01, 0.9:
        assert scan(name, min_score)[0].hits == everything.filter(min_score=min_score).hits


def test_the_first_round_loses_no_gene_and_hardly_moves_a_score():
    lazy, eager = scan("fly", None)[0], scan("fly", None, fold_gain=None)[0]
    found = [[finding(hits, *gene) for hits in (lazy, eager)] for gene in genes("fly").values()]
    assert sum(b is not None for _, b in found) >= 8
    assert all(a.score == pytest.approx(b.score, abs=0.02) for a, b in found if b)


def test_a_gene_that_waits_for_the_second_round_stays_just_below_the_default():
    default, everything = (scan("fly", x, fold_gain=-99.0)[0] for x in (None, 0))
    assert not default.hits
    assert everything[0].score == pytest.approx(everything.default_min_score - 0.0001)
    assert everything[0].family in {x.family for x in scan("fly", None)[0].hits[:2]}
    assert chance_of(log_odds(everything[0])) == pytest.approx(everything[0].score, abs=0.01)


def test_a_new_classifier_has_everything_folded_at_once():
    part = Scanner().model.animal
    assert part.limits.fold_gain
    assert part.with_classifier(part.classifier, part.weights).limits.fold_gain is None


def test_a_scan_imports_neither_jax_nor_scipy_once_its_kernels_are_compiled():
    script = (
        "import sys; from scanner.api import Scanner; hits = Scanner().scan(sys.argv[1]);"
        "print(len(hits) > 0, {'jax', 'scipy.linalg'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, EXAMPLES / "fly.fa"]
    subprocess.run(command, check=True, capture_output=True)
    assert subprocess.check_output(command, text=True) == "True set()\n"
