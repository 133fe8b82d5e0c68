"""Choose the cut-offs of score and energy that best meet a goal on one genome."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scanner.errors import DataError
from scanner.evaluate.matching import Verdicts, match_calls
from scanner.evaluate.metrics import Curve, Floats
from scanner.formats.annotations import Locus, locus_of
from scanner.hits import SCORE_DECIMALS, Cutoffs, Hit, Scan

FOLDS = 5
REPEATS = 10  # of the cross-validation, so that no one split decides it
# Scores already weigh the energy, so a limit that drops genes must earn its place.
MFE_QUANTILES = (0.98, 0.95, 0.9, 0.8)  # the shares of the genes that such limits keep
MFE_LEAST_GAIN = 0.02  # in the figure that is sought
MFE_FEWEST_GENES = 20  # with fewer, the gain is one gene's luck
MFE_SLACK = 0.75  # otherwise the limit is this share of the weakest energy that is wanted


@dataclass(frozen=True)
class Goal:
    """The most recall at a precision, the most precision at a recall, or else the best F1."""

    precision: float | None = None
    recall: float | None = None

    def merit(self, curve: Curve) -> Floats:
        """How good each cut-off is. Where the goal is missed, minus the shortfall."""
        if self.precision is not None:
            return np.where(
                curve.precision >= self.precision, curve.recall, curve.precision - self.precision
            )
        if self.recall is not None:
            return np.where(
                curve.recall >= self.recall, curve.precision, curve.recall - self.recall
            )
        return curve.f1

    def __str__(self) -> str:
        if self.precision is not None:
            return f"precision {self.precision:g}"
        return "the best F1" if self.recall is None else f"recall {self.recall:g}"


@dataclass(frozen=True)
class Outcomes:
    """Calls, best first, and how much each counts as a gene and as a false call."""

    score: Floats
    mfe: Floats
    true: Floats
    false: Floats
    missed: float  # genes with no call

    def take(self, rows: NDArray[np.bool_], missed: float) -> "Outcomes":
        return Outcomes(self.score[rows], self.mfe[rows], self.true[rows], self.false[rows], missed)

    def passing(self, min_score: float, max_mfe: float) -> NDArray[np.bool_]:
        return (self.score >= min_score) & (self.mfe <= max_mfe)

    def curve(self, max_mfe: float = math.inf) -> tuple[Floats, Curve]:
        """The lowest score kept at each cut-off, and the counts there."""
        rows = self.mfe <= max_mfe
        score = np.append(np.inf, self.score[rows])
        ends = np.append(score[1:] != score[:-1], True)
        true, false = (np.append(0, np.cumsum(x[rows]))[ends] for x in (self.true, self.false))
        return score[ends], Curve(true, false, self.true.sum() + self.missed)

    def outcome(self, kept: NDArray) -> Curve:
        """The one point of keeping these calls, or these shares of them."""
        true, false = np.array([kept @ self.true]), np.array([kept @ self.false])
        return Curve(true, false, self.true.sum() + self.missed)


@dataclass(frozen=True)
class Tuning:
    cutoffs: Cutoffs
    curve: Curve  # of every score cut-off, at the chosen energy limit
    fitted: Curve  # the one point of the chosen cut-offs
    # The same, with each call judged by cut-offs chosen without it; None without known genes.
    validated: Curve | None


def match_scan(scan: Scan, known: Sequence[Locus]) -> tuple[list[Hit], Verdicts]:
    """The hits in the order of their verdicts, and the verdicts."""
    verdicts = match_calls([locus_of(hit) for hit in scan.hits], known)
    by_id = {hit.id: hit for hit in scan.hits}
    return [by_id[call.name] for call in verdicts.calls], verdicts


def tune_on_known(
    scan: Scan, known: Sequence[Locus], goal: Goal, false_weight: float = 1
) -> Tuning:
    """`false_weight` is how many times richer in genes the scan is than a whole genome."""
    hits, verdicts = match_scan(scan, known)
    true, missed = verdicts.true, float((verdicts.finder < 0).sum())
    sample = _sample(hits, true.astype(float), false_weight * verdicts.false.astype(float), missed)
    sample = sample.take(true | verdicts.false, missed)
    return replace(_tune(sample, goal, scan.cutoffs), validated=_cross_validate(sample, goal))


def tune_on_scores(scan: Scan, goal: Goal) -> Tuning:
    """Each hit is a gene as often as its score says.

    Nothing tells how many genes have no call, so the curves' recall is only that of the others.
    """
    true = np.array([hit.score for hit in scan.hits], float)
    if goal.precision is None and not (true >= 0.5).any():
        raise DataError(
            "there is nothing to tune on: the scan has no likely hit. "
            "Give known miRNAs with --known, or keep the default cut-off"
        )
    return _tune(_sample(scan.hits, true, 1 - true, 0), goal, scan.cutoffs)


def _sample(hits: Sequence[Hit], true: Floats, false: Floats, missed: float) -> Outcomes:
    score, mfe = np.array([x.score for x in hits]), np.array([x.mfe for x in hits])
    return Outcomes(score, mfe, true, false, missed)


def _tune(sample: Outcomes, goal: Goal, made_with: Cutoffs) -> Tuning:
    merit, min_score, max_mfe = _choose(sample, goal)
    if merit < 0:
        closest = math.floor(100 * ((goal.precision or goal.recall or 0) + merit) + 1e-9) / 100
        raise DataError(f"no cut-off gives {goal}: the most that this scan reaches is {closest:g}")
    # The scan says nothing of the calls that its own cut-offs dropped.
    min_score = max(min_score, made_with.min_score or 0)
    max_mfe = min(max_mfe, made_with.max_mfe or 0)
    fitted = sample.outcome(sample.passing(min_score, max_mfe))
    return Tuning(Cutoffs(min_score, max_mfe), sample.curve(max_mfe)[1], fitted, None)


def _choose(sample: Outcomes, goal: Goal) -> tuple[float, float, float]:
    """The merit, the lowest score and the highest energy of the best cut-offs."""
    merit, min_score = _choose_score(sample, goal, math.inf)
    is_gene = sample.true >= 0.5
    wanted = sample.mfe[is_gene | (sample.score >= min_score)]
    max_mfe = min(0, math.ceil(MFE_SLACK * wanted.max())) if len(wanted) else 0
    best = merit, min_score, float(max_mfe)
    if is_gene.sum() >= MFE_FEWEST_GENES:
        for limit in np.ceil(np.quantile(sample.mfe[is_gene], MFE_QUANTILES)).tolist():
            merit, min_score = _choose_score(sample, goal, limit)
            if merit >= best[0] + MFE_LEAST_GAIN:
                best = merit, min_score, limit
    return best


def _choose_score(sample: Outcomes, goal: Goal, max_mfe: float) -> tuple[float, float]:
    """The best merit, and a cut-off halfway from the last score that it keeps to the next."""
    scores, curve = sample.curve(max_mfe)
    merits = goal.merit(curve)
    best = int(merits.argmax())
    kept, dropped = min(scores[best], 1), np.append(scores, 0)[best + 1]
    unit = 10**SCORE_DECIMALS
    return float(merits[best]), math.ceil((round(kept * unit) + round(dropped * unit)) / 2) / unit


def _cross_validate(sample: Outcomes, goal: Goal) -> Curve:
    random = np.random.default_rng(0)
    kept = np.zeros(len(sample.score))
    for _ in range(REPEATS):
        # Genes are dealt out first and then false calls, so that each fold has its share of both.
        order = np.lexsort((random.random(len(kept)), sample.false))
        folds = np.argsort(order) % FOLDS
        for fold in range(FOLDS):
            rest = sample.take(folds != fold, sample.missed * (1 - 1 / FOLDS))
            _, min_score, max_mfe = _choose(rest, goal)
            kept += (folds == fold) & sample.passing(min_score, max_mfe)
    return sample.outcome(kept / REPEATS)
