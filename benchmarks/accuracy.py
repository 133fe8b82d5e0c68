"""Print the accuracy of whole scans, each by weights that never saw its genome.

python benchmarks/accuracy.py DATA WORK [--docs docs] [--only accuracy]
"""

from dataclasses import replace

import numpy as np
from pages import header, row
from scans import Scans, by_default, command

from scanner.evaluate.metrics import evaluate_scan
from scanner.evaluate.tuning import Goal, tune_on_scores
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import Model

WITH_GENES = ("worm", "fly", "human", "arabidopsis", "ebv")
WITHOUT = ("yeast", "ecoli")
FIGURES = (
    "average_precision",
    "recall_at_0.1",
    "recall_at_1",
    "recall_at_10",
    "own_recall_at_0.1",
    "own_recall_at_1",
    "right_strand",
    "exact_arm_starts",
)
LEAVES = ("arabidopsis_leaf", "arabidopsis_118374", "arabidopsis_flower")
WITH_READS = (
    ("worm", ("worm_n2",)),
    ("worm", ("worm_n2_sirna",)),
    ("fly", ("fly_embryo",)),
    ("fly", ("fly_deep",)),
    ("fly", ("fly_ago2",)),
    ("human", ("human_a", "human_b", "human_c")),
    ("arabidopsis", LEAVES),
)
BANDS = (0.01, 0.05, 0.2, 0.6)
REGION = 100_000  # bases


def accuracy(scans: Scans) -> None:
    header("figure", *WITH_GENES)
    results = [evaluate_scan(scans.of(x), scans.truth(x)) for x in WITH_GENES]
    for key in FIGURES:
        row(f"`{key}`", *(f"{x.figures[key]:.3f}" for x in results))
        if key == "average_precision":
            row(
                "its 95% interval", *("{:.2f} to {:.2f}".format(*x.intervals[key]) for x in results)
            )


def defaults(scans: Scans) -> None:
    shared = "shared_recall", "shared_named", "shared_misnamed"
    header("genome", "calls", "precision", "recall", "false per Mb", *(f"`{x}`" for x in shared))
    for name in WITH_GENES:
        kept = by_default(scans.of(name))
        x = scans.figures(name, kept)
        known = (f"{x[key]:.3f}" if name != "ebv" else "" for key in shared)
        row(
            name,
            len(kept),
            "" if name == "human" else x["precision"],
            x["recall"],
            x["false_per_mb"],
            *known,
        )
    for name in WITHOUT:
        kept = by_default(scans.of(name))
        row(name, len(kept), "", "", len(kept) / kept.bases * 1e6, "", "", "")


def reads(scans: Scans) -> None:
    keys = "average_precision", "recall_at_0.1", "own_recall_at_0.1", "exact_arm_starts"
    header("genome", "libraries", *(f"`{x}`" for x in keys))
    for name, libraries in WITH_READS:
        figures = scans.figures(name, scans.of(name, libraries))
        row(
            name,
            ", ".join(f"`{x}`" for x in libraries) if len(libraries) == 1 else "its three",
            *(f"{figures[key]:.3f}" for key in keys),
        )


def calibration(scans: Scans) -> None:
    """Human is far richer in genes than its genome, and EBV is too small."""
    titles = (f"{low} to {high}" for low, high in zip(BANDS, (*BANDS[1:], 1), strict=True))
    header("scan", *titles, "default F1 (best)", "`tune --precision 0.8`")
    for name, libraries in (
        ("worm", ("worm_n2",)),
        ("fly", ("fly_embryo",)),
        ("arabidopsis", LEAVES),
    ):
        for scan, title in (scans.of(name), name), (scans.of(name, libraries), "with reads"):
            verdicts = scans.verdicts(name, scan)
            scores = np.array([x.score for x in verdicts.calls])
            bands = np.where(verdicts.true | verdicts.false, np.digitize(scores, BANDS), 0)
            cells = [
                f"{verdicts.true[own].sum()} ({scores[own].sum():.1f}) of {own.sum()}"
                for own in (bands == k for k in range(1, len(BANDS) + 1))
            ]
            kept = scans.figures(name, by_default(scan))
            f1 = 2 / (1 / kept["precision"] + 1 / kept["recall"])
            cutoffs = tune_on_scores(scan, Goal(precision=0.8)).cutoffs
            tuned = scans.figures(
                name, scan.filter(min_score=cutoffs.min_score, max_mfe=cutoffs.max_mfe)
            )
            row(
                title,
                *cells,
                f"{f1:.2f} ({scans.figures(name, scan)['best_f1']:.2f})",
                tuned["precision"],
            )


def evidence(scans: Scans) -> None:
    """Each row is a scan of its own, so that no other evidence has chosen its candidates."""

    def hairpin_alone(model: Model) -> Model:
        for clade in GEOMETRIES:
            part = model.of(clade)
            screen, weights = (
                {k: x[k] for k in ("hairpin", "traits")} for x in (part.screen, part.weights)
            )
            families = replace(
                part.families, rules=replace(part.families.rules, sought=999, sought_widespread=999)
            )
            model = model.with_clade(
                clade, replace(part, screen=screen, weights=weights, families=families)
            )
        return model

    names = "worm", "fly", "arabidopsis"
    header("average precision", *names)
    for title, change in ("the hairpin alone", hairpin_alone), ("all the evidence", None):
        row(
            title,
            *(scans.figures(x, scans.of(x, change=change))["average_precision"] for x in names),
        )


def regions(scans: Scans) -> None:
    """The regions around ten hits, spread over the ranks of those that score 0.1 or more."""
    header("genome", "hits", "median difference in score", "90th percentile", "greatest")
    for name in "worm", "arabidopsis":
        whole = scans.of(name).filter(min_score=0.1)
        specs = [
            f"{x.seqid}:{max(x.start - REGION // 2, 1)}-{x.start + REGION // 2}"
            for x in whole.hits[:: len(whole) // 10]
        ]
        part = scans.scanner(name).scan(scans.genome(name), regions=specs)
        scores = {(x.seqid, x.start, x.strand): x.score for x in part}
        inside = [
            x for x in whole if any(x.seqid == s and a <= x.start < b for s, a, b in part.regions)
        ]
        differences = [abs(x.score - scores.get((x.seqid, x.start, x.strand), 0)) for x in inside]
        row(name, len(inside), *np.quantile(differences, [0.5, 0.9, 1]))


TABLES = {x.__name__: x for x in (accuracy, defaults, reads, calibration, evidence, regions)}

if __name__ == "__main__":
    command(__doc__, TABLES)()
