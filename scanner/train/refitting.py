"""Fit a new classifier into a scan: what its logit is worth in a genome, and on a ready hairpin."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from scanner.folding import Hairpin
from scanner.models.judge import Judge
from scanner.models.model import CladeModel
from scanner.train.calibration import Sample, fit_judge, with_judge
from scanner.train.labelled import Labelled

# Log odds between a typical miRNA and a typical negative, at most, where no genome has shown what
# the classifier is worth: a scan's false candidates are far harder than most sets of negatives.
CAUTIOUS_GAP = 3.0
PRIOR_GENES = 30  # held-out genes that count as much as the first guess


def even_offset(odds: np.ndarray, labels: np.ndarray) -> float:
    """What to add to log odds so that 0 is even: the two classes then err equally, in the mean."""

    def imbalance(offset: float) -> float:
        return expit(odds[~labels] + offset).mean() - expit(-odds[labels] - offset).mean()

    reach = np.abs(odds).max() + 1
    return float(brentq(imbalance, -reach, reach))


def cautious_judge(screen: Judge, logits: np.ndarray, labels: np.ndarray) -> Judge:
    """The screen's odds, lowered for a hairpin that the classifier likes less than most miRNAs."""
    true, false = logits[labels].astype(float), logits[~labels].astype(float)
    gap = max(true.mean() - false.mean(), 1e-6)
    # The first is the slope of the log odds if both classes are normal.
    slope = min(2 * gap / (true.var() + false.var() + 1e-6), CAUTIOUS_GAP / gap)
    return replace(
        screen, classifier=float(slope), bias=float(screen.bias - slope * np.median(true))
    )


def shifted_judge(judge: Judge, change: np.ndarray, labels: np.ndarray) -> Judge:
    """The judge of a classifier before fine-tuning, less the rise in either class's logits."""
    rise = max(change[labels].mean(), change[~labels].mean())
    return replace(judge, bias=float(judge.bias - judge.classifier * rise))


def fit_last_stage(sample: Sample, guess: Judge) -> Judge:
    """Fit the bias and the classifier's slope, and keep the other evidence."""
    return fit_judge(sample, guess, [x for x in asdict(guess) if x not in ("bias", "classifier")])


def trust_in(genes: int) -> float:
    """How far to move from a first guess towards what this many held-out genes say."""
    return float(genes / (genes + PRIOR_GENES))


def refitted(model: CladeModel, sample: Sample) -> CladeModel:
    """Move the judge towards the sample's, as far as its number of genes warrants."""
    genes, guess = int(sample.true.sum()), model.judge
    if not 0 < genes < len(sample.true):
        return model
    fitted, trust = fit_last_stage(sample, guess), trust_in(genes)
    judge = replace(
        guess,
        bias=guess.bias + trust * (fitted.bias - guess.bias),
        classifier=guess.classifier + trust * (fitted.classifier - guess.classifier),
    )
    # A small genome may hold no false call at a level where a large one does.
    odds, rates = with_judge(model, judge, sample).false_calls.T
    rates = np.maximum(rates, np.interp(odds, *model.false_calls.T))
    return replace(model, judge=judge, false_calls=np.stack([odds, rates], 1).astype(np.float32))


def bare(positives: Sequence[Hairpin], negatives: Sequence[Hairpin]) -> Labelled:
    """Hairpins as `classify` meets them."""
    return Labelled.of(
        *([replace(x, upstream="", downstream="") for x in own] for own in (positives, negatives))
    )
