"""A tuning in words: what to expect of it, and why to doubt it."""

import math
from collections.abc import Iterator

from scanner.cutoffs import apply_cutoffs
from scanner.evaluate.known import barren_sequences
from scanner.evaluate.matching import Verdicts
from scanner.evaluate.metrics import Curve
from scanner.evaluate.tuning import FOLDS, Goal, Tuning
from scanner.formats.names import examples
from scanner.hits import Cutoffs, Scan

FEW_GENES = 20  # with fewer, precision and recall are uncertain by more than 0.2 each way
SURE = 0.9  # a named hit with this score is a gene, whatever the annotation says
Z = 1.96  # standard deviations in a 95% interval


def tuning_lines(scan: Scan, goal: Goal, tuning: Tuning) -> list[str]:
    cutoffs, fitted = tuning.cutoffs, tuning.fitted
    kept = apply_cutoffs(scan, cutoffs).hits
    lines = [
        f"Tuned for {goal} on {scan.bases / 1e6:,.2f} Mb: --min-score {cutoffs.min_score:g} "
        f"--max-mfe {cutoffs.max_mfe:g} keeps {len(kept):,} of {len(scan.hits):,} calls."
    ]
    if tuning.validated is None:
        return [
            *lines,
            f"Expect, by the scores: {fitted.true[0]:,.1f} genes and {fitted.false[0]:,.1f} false "
            f"calls; precision {fitted.precision[0]:.2f}.",
        ]
    expected = tuning.validated
    true, false = expected.true[0], expected.false[0]
    return [
        *lines,
        f"On the {fitted.genes:,.0f} known genes: {fitted.true[0]:,.0f} found and "
        f"{fitted.false[0]:,.0f} false calls; {_figures(fitted)}.",
        f"Expect, by {FOLDS}-fold cross-validation: {_figures(expected)}.",
        f"95% intervals: precision {_interval(true, true + false)}, "
        f"recall {_interval(true, expected.genes)}.",
    ]


def doubts(scan: Scan, tuning: Tuning, verdicts: Verdicts | None) -> Iterator[str]:
    """`verdicts` are those on the known genes, if there are any."""
    if scan.cutoffs not in (Cutoffs(), Cutoffs(min_score=0)):
        yield (
            "this scan was saved with a cut-off, so only stricter ones could be tried; "
            "save one with --min-score 0 and no other"
        )
    if verdicts is None:
        yield (
            "with no --known this is rough: it trusts the scores, so precision may be off by 0.15, "
            "and it cannot tell how many genes are missed"
        )
        if not scan.weights:
            yield "this scan's scores are not calibrated to its genome; scan again to tune on them"
        return
    yield (
        "known genes that were in the model's training set flatter these figures: new genes score "
        "lower. The shipped models saw all of miRBase 22 and MirGeneDB 2.1"
    )
    if (found := int((verdicts.finder >= 0).sum())) < FEW_GENES:
        yield f"the cut-offs rest on only {found} known genes, so they are rough"
    if barren := barren_sequences(verdicts):
        yield (
            f"hardly any known gene has a hit on {examples(barren)}: "
            "is the annotation of another assembly?"
        )
    false = {x.name for x, is_false in zip(verdicts.calls, verdicts.false, strict=True) if is_false}
    sure = [hit for hit in scan.hits if hit.family and hit.score >= SURE]
    best = {hit.family: hit for hit in reversed(sure)}
    lacking = [hit for hit in best.values() if hit.id in false]
    if len(lacking) >= max(3, 0.2 * tuning.fitted.true[0]):
        yield (
            f"the known genes seem incomplete: sure hits of {len(lacking)} families "
            f"({examples(str(hit.family) for hit in lacking)}) are not among them. Those count as "
            "false, which makes the cut-off too strict; use --recall, or tune with no --known"
        )


def _figures(point: Curve) -> str:
    return f"precision {point.precision[0]:.2f}, recall {point.recall[0]:.2f}, F1 {point.f1[0]:.2f}"


def _interval(part: float, whole: float) -> str:
    """Wilson's interval for a share.

    >>> _interval(8, 10)
    '0.49 to 0.94'
    """
    middle = part + Z**2 / 2
    spread = Z * math.sqrt(max(0, part * (whole - part) / (whole or 1)) + Z**2 / 4)
    low, high = ((middle + sign * spread) / (whole + Z**2) for sign in (-1, 1))
    return f"{max(low, 0):.2f} to {high:.2f}"
