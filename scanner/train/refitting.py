"""Fit a new classifier into a scan: what its logit is worth in a genome, and on a ready hairpin."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from scanner.folding import Hairpin
from scanner.models.model import CladeModel, TermWeights, reweighted
from scanner.train.calibration import Sample, fit_weights, with_weights
from scanner.train.labelled import Labelled

# Log odds between a typical miRNA and a typical negative, at most, where no genome has shown what
# the classifier is worth: a scan's false candidates are far harder than most sets of negatives.
CAUTIOUS_GAP = 3.0
LAST_STAGE = {"bias": 10.0, "classifier": 1.5}  # how far these may lie from their first guess
SAMPLE_MB = 250  # what a sample counts for beside that guess
PRIOR_GENES = 30  # held-out genes that count as much as the first guess


def even_offset(odds: np.ndarray, labels: np.ndarray) -> float:
    """What to add to log odds so that 0 is even: the two classes then err equally, in the mean."""

    def imbalance(offset: float) -> float:
        return expit(odds[~labels] + offset).mean() - expit(-odds[labels] - offset).mean()

    reach = np.abs(odds).max() + 1
    return float(brentq(imbalance, -reach, reach))


def cautious_weights(screen: TermWeights, logits: np.ndarray, labels: np.ndarray) -> TermWeights:
    """The screen's odds, lowered for a hairpin that the classifier likes less than most miRNAs."""
    true, false = logits[labels].astype(float), logits[~labels].astype(float)
    gap = max(true.mean() - false.mean(), 1e-6)
    # The first is the slope of the log odds if both classes are normal.
    slope = min(2 * gap / (true.var() + false.var() + 1e-6), CAUTIOUS_GAP / gap)
    bias = screen["hairpin"]["bias"] - slope * np.median(true)
    return reweighted(screen, "hairpin", classifier=slope, bias=bias)


def shifted_weights(weights: TermWeights, change: np.ndarray, labels: np.ndarray) -> TermWeights:
    """The weights of a classifier before fine-tuning, less the rise in either class's logits."""
    rise, hairpin = max(change[labels].mean(), change[~labels].mean()), weights["hairpin"]
    return reweighted(weights, "hairpin", bias=hairpin["bias"] - hairpin["classifier"] * rise)


def fit_last_stage(sample: Sample, guess: TermWeights) -> TermWeights:
    """Fit the bias and the classifier's slope, and keep the other evidence."""
    return fit_weights([sample], guess, {"hairpin": LAST_STAGE}, SAMPLE_MB)


def trust_in(genes: int) -> float:
    """How far to move from a first guess towards what this many held-out genes say."""
    return float(genes / (genes + PRIOR_GENES))


def refitted(model: CladeModel, sample: Sample) -> CladeModel:
    """Move the weights towards the sample's, as far as its number of genes warrants."""
    genes, guess = int(sample.true.sum()), model.weights
    if not 0 < genes < len(sample.true):
        return model
    fitted, trust = fit_last_stage(sample, guess), trust_in(genes)
    old, new = guess["hairpin"], fitted["hairpin"]
    weights = reweighted(
        guess, "hairpin", **{k: old[k] + trust * (new[k] - old[k]) for k in LAST_STAGE}
    )
    # A small genome may hold no false call at a level where a large one does.
    odds, rates = with_weights(model, weights, sample).false_calls.T
    rates = np.maximum(rates, np.interp(odds, *model.false_calls.T))
    return replace(
        model, weights=weights, false_calls=np.stack([odds, rates], 1).astype(np.float32)
    )


def bare(positives: Sequence[Hairpin], negatives: Sequence[Hairpin]) -> Labelled:
    """Hairpins as `classify` meets them."""
    return Labelled.of(
        *([replace(x, upstream="", downstream="") for x in own] for own in (positives, negatives))
    )
