"""Genome-wide accuracy of a ranked list of calls."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scanner.evaluate.matching import Verdicts, match_calls, standing
from scanner.formats.annotations import locus_of, read_annotation
from scanner.hits import MERGED, Scan

FALSE_CALL_RATES = (0.1, 1, 10)  # per Mb
RESAMPLES = 1000  # puts the ends of a 95% interval within about 0.01

_FAMILY = re.compile(r"(?:mir|let|lin|lsy|iab)-?\d+|bantam")

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """Counts at every cut-off, from the strictest, which keeps nothing, to the loosest."""

    true: Floats
    false: Floats
    genes: float

    @property
    def precision(self) -> Floats:
        return _share(self.true, self.true + self.false)

    @property
    def recall(self) -> Floats:
        return _share(self.true, self.genes)

    @property
    def f1(self) -> Floats:
        return _share(2 * self.true, self.true + self.false + self.genes)


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%, of every figure but the two counts
    curve: Curve


def evaluate_scan(
    scan: Scan, truth: str | Path, megabases: float | None = None, resamples: int = RESAMPLES
) -> Evaluation:
    """Score a scan against a truth file that has the same sequence names."""
    known = read_annotation(truth, sequences=scan.lengths).loci
    verdicts = match_calls([locus_of(hit) for hit in scan.hits], known)
    return evaluate(verdicts, megabases or scan.bases / 1e6, resamples)


def evaluate(verdicts: Verdicts, megabases: float | None, resamples: int = RESAMPLES) -> Evaluation:
    """The figures, with bootstrap intervals. Those per Mb are left out if `megabases` is None.

    A resample draws the genes with replacement, and each false call a Poisson number of times.
    """
    tally = _Tally(verdicts, megabases)
    count = len(verdicts.genes)
    curve, figures = tally.measure(np.ones(count), tally.false)
    random = np.random.default_rng(0)
    samples = []
    for _ in range(resamples if count else 0):
        weights = np.bincount(random.integers(count, size=count), minlength=count).astype(float)
        false = random.poisson(tally.false).astype(float)
        samples.append(list(tally.measure(weights, false)[1].values()))
    bounds = np.quantile(samples, [0.025, 0.975], axis=0).T.tolist() if samples else []
    intervals = {name: (low, high) for name, (low, high) in zip(figures, bounds, strict=False)}
    return Evaluation({"genes": count, "calls": len(verdicts.calls), **figures}, intervals, curve)


def family_key(name: str) -> str:
    """The family in a gene's or a family's name, as one spelling. Empty if the name shows none.

    >>> [family_key(x) for x in ("Dme-Mir-92-P6", "mir-92", "ath-MIR165a", "Cel-Novel-1")]
    ['mir92', 'mir92', 'mir166', '']
    """
    key = "".join(_FAMILY.findall(name.lower())[:1]).replace("-", "")
    return MERGED.get(key.upper(), key).lower()


def _share(part: Floats | float, whole: Floats | float) -> Floats:
    return np.asarray(part / np.where(whole, whole, np.inf))


class _Tally:
    """Verdicts reduced to the cut-offs at which a gene is found, so that a resample is cheap.

    Step 0 keeps nothing. Each tie that holds a gene is a step, and so are the calls before,
    between and after those ties. One more step, never reached, holds the genes that were missed.
    """

    def __init__(self, verdicts: Verdicts, megabases: float | None) -> None:
        calls, genes, finder = verdicts.calls, verdicts.genes, verdicts.finder
        keys = [standing(call) for call in calls]
        tie = np.cumsum([i > 0 and keys[i] != keys[i - 1] for i in range(len(keys))], dtype=int)
        self.found = finder >= 0
        true_ties = np.unique(tie[finder[self.found]])
        step = 1 + np.searchsorted(true_ties, tie) + np.searchsorted(true_ties, tie, "right")
        self.steps = 2 * len(true_ties) + 2
        self.gene_step = np.append(step, self.steps)[finder]
        self.false = np.bincount(step[verdicts.false], minlength=self.steps).astype(float)
        self.megabases = megabases
        self.own = np.array([gene.own_family for gene in genes], bool)
        self.right_strand, self.exact_arms, self.arms = np.zeros((3, len(genes)))
        self.shared = np.array([gene.shared_family for gene in genes], bool)
        self.nameable, self.named, self.misnamed = np.zeros((3, len(genes)))
        for i in np.flatnonzero(self.found):
            gene, call = genes[i], calls[finder[i]]
            if gene.shared_family and (family := family_key(gene.name)):
                given = family_key(call.family)
                self.nameable[i] = 1
                self.named[i], self.misnamed[i] = given == family, given not in ("", family)
            if gene.strand in (".", call.strand):
                self.right_strand[i] = 1
                self.exact_arms[i] = len(gene.arm_starts & call.arm_starts)
                self.arms[i] = min(2, len(gene.arm_starts))

    def _curve(self, weights: Floats, false: Floats) -> Curve:
        true = np.bincount(self.gene_step, weights, self.steps + 1)[:-1].astype(float)
        return Curve(np.cumsum(true), np.cumsum(false), float(weights.sum()))

    def measure(self, weights: Floats, false: Floats) -> tuple[Curve, dict[str, float]]:
        """The figures, given how often each gene counts and the false calls of each step."""
        curve, own = self._curve(weights, false), self._curve(weights * self.own, false)
        precision, recall, own_recall = curve.precision, curve.recall, own.recall
        figures = {
            "average_precision": np.diff(recall) @ precision[1:],
            "best_f1": curve.f1.max(),
            "precision": precision[-1],
            "recall": recall[-1],
        }
        if self.megabases:
            figures["false_per_mb"] = curve.false[-1] / self.megabases
            for rate in FALSE_CALL_RATES:
                last = np.searchsorted(curve.false, rate * self.megabases, "right") - 1
                figures[f"recall_at_{rate}"] = recall[last]
                figures[f"own_recall_at_{rate}"] = own_recall[last]
        shared = weights * self.shared
        figures["shared_recall"] = _share(shared @ self.found, shared.sum())
        figures["shared_named"] = _share(weights @ self.named, weights @ self.nameable)
        figures["shared_misnamed"] = _share(weights @ self.misnamed, weights @ self.nameable)
        figures["right_strand"] = _share(weights @ self.right_strand, weights @ self.found)
        figures["exact_arm_starts"] = _share(weights @ self.exact_arms, weights @ self.arms)
        return curve, {name: float(value) for name, value in figures.items()}
