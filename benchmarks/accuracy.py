"""Scan the benchmark genomes with the weights that never saw them, and print the accuracy.

    python benchmarks/accuracy.py DATA SCANS [--page docs/models.md] [--only targets]

SCANS keeps the scans, made with --min-score 0 and no other option; those already there are reused.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure
from pages import header, page_option, publish, row
from runs import MIRSCAN, WEIGHTS, measure

from scanner.api import Result, Scanner, read_hits
from scanner.evaluate.matching import match_calls
from scanner.evaluate.metrics import evaluate_scan
from scanner.formats.annotations import locus_of, read_annotation

MODEL = WEIGHTS / "mirscan.safetensors"
WITH_GENES = ("worm", "fly", "human", "arabidopsis", "ebv")
WITHOUT = ("yeast", "ecoli")
TARGETS = (  # genome, figure, at least
    ("worm", "average_precision", 0.50),
    ("worm", "own_recall_at_1", 0.35),
    ("fly", "average_precision", 0.80),
    ("human", "recall_at_0.1", 0.80),
    ("arabidopsis", "average_precision", 0.70),
    ("ebv", "average_precision", 0.85),
    ("fly", "right_strand", 0.95),
    ("human", "right_strand", 0.95),
    ("fly", "exact_arm_starts", 0.70),
    ("human", "exact_arm_starts", 0.70),
)
TERMS = ("hairpin", "repeat", "family", "cluster")
EXHAUSTIVE_MARGIN = 20  # nt around each known gene


class Benchmarks:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.scans = data / "benchmark", {}
        folder.mkdir(parents=True, exist_ok=True)
        for name in WITH_GENES + WITHOUT:
            if not (path := folder / f"{name}.gff").exists():
                measure(MIRSCAN, self.genome(name), "--model", MODEL, "--min-score", 0, "-o", path)
            self.scans[name] = read_hits(path)

    def genome(self, name: str) -> Path:
        return self.data / f"{name}.fa.gz"

    def truth(self, name: str) -> Path:
        return self.data / f"{name}.truth.bed"

    def figures(self, name: str, scan: Result) -> dict[str, float]:
        return evaluate_scan(scan, self.truth(name), resamples=0).figures

    def verdicts(self, name: str, scan: Result):
        return match_calls([locus_of(x) for x in scan], read_annotation(self.truth(name)).loci)


def targets(bench: Benchmarks) -> None:
    header("genome", "figure", "mirscan", "95% interval", "target")
    results = {x: evaluate_scan(bench.scans[x], bench.truth(x)) for x in WITH_GENES}
    for name, key, least in TARGETS:
        value, (low, high) = results[name].figures[key], results[name].intervals[key]
        verdict = f"{least:.2f}" + ("" if value >= least else ", **missed**")
        row(name, f"`{key}`", f"{value:.3f}", f"{low:.2f} to {high:.2f}", verdict)


def recalls(bench: Benchmarks) -> None:
    header("mirscan", *WITH_GENES)
    results = [bench.figures(x, bench.scans[x]) for x in WITH_GENES]
    for rate in (0.1, 1, 10):
        row(f"recall at {rate} false calls per Mb", *(x[f"recall_at_{rate}"] for x in results))


def defaults(bench: Benchmarks) -> None:
    header("genome", "clade chosen", "cut-off", "calls", "precision", "recall", "false per Mb")
    for name, scan in bench.scans.items():
        kept = scan.filter(min_score=scan.default_min_score)
        cells = ["", "", len(kept) / scan.bases * 1e6]
        if name in WITH_GENES:
            x = bench.figures(name, kept)
            cells = ["" if name == "human" else x["precision"], x["recall"], x["false_per_mb"]]
        row(name, scan.clade, scan.default_min_score, len(kept), *cells)


def evidence(bench: Benchmarks) -> None:
    header("average precision, ranked by", *WITH_GENES)
    for count in range(1, len(TERMS) + 1):
        cells = []
        for name in WITH_GENES:
            hits = [
                replace(x, rank=0, score=sum(getattr(x.evidence, t) for t in TERMS[:count]))
                for x in bench.scans[name]
            ]
            scan = replace(bench.scans[name], hits=tuple(hits))
            cells.append(bench.figures(name, scan)["average_precision"])
        row(f"+ {TERMS[count - 1]}" if count > 1 else "the hairpin alone", *cells)


def exhaustive(bench: Benchmarks) -> None:
    """Only windows on known genes are folded: no other can call a gene."""
    header("genome", "genes that `--exhaustive` calls", "of those, not in the fast path's list")
    for name in WITH_GENES:
        fast = bench.scans[name]
        clade = "plant" if fast.clade == "plant" else "animal"
        scanner = Scanner(
            model=MODEL, clade=clade, exhaustive=True, min_score=fast.default_min_score
        )
        listed = bench.verdicts(name, fast)
        with tempfile.NamedTemporaryFile("w", suffix=".bed") as bed:
            for x in listed.genes:
                start, end = max(x.start - EXHAUSTIVE_MARGIN, 0), x.end + EXHAUSTIVE_MARGIN
                print(x.seqid, start, end, sep="\t", file=bed, flush=True)
            slow = scanner.scan(bench.genome(name), regions=bed.name)
        called = bench.verdicts(name, slow).finder >= 0
        row(name, called.sum(), np.sum(called & (listed.finder < 0)))


def plot_calibration(bench: Benchmarks, path: Path) -> None:
    """Human and EBV are left out: they are far richer in genes than the scores assume."""
    figure = Figure(figsize=(5, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([1e-3, 1], [1e-3, 1], ":", color="grey")
    for name in ("worm", "fly", "arabidopsis"):
        verdicts = bench.verdicts(name, bench.scans[name])
        counted = verdicts.true | verdicts.false
        scores, true = (
            np.array([x.score for x in bench.scans[name]])[counted],
            verdicts.true[counted],
        )
        bins = np.digitize(scores, [0.01, 0.05, 0.25, 0.75])
        points = [(scores[bins == k].mean(), true[bins == k].mean()) for k in np.unique(bins)]
        axes.plot(*np.maximum(points, 1e-3).T, "o-", label=name)
    axes.set(xscale="log", yscale="log", xlabel="mean score", ylabel="share that are known genes")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


TABLES = {x.__name__: x for x in (targets, recalls, defaults, evidence, exhaustive)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("scans", type=click.Path(path_type=Path))
@click.option("--only", type=click.Choice(TABLES), multiple=True, help="Print only these tables.")
@page_option
def main(data: Path, scans: Path, only: list[str], page: Path | None) -> None:
    bench = Benchmarks(data, scans)
    for name in only or TABLES:
        publish(name, partial(TABLES[name], bench), page)
    if page:
        plot_calibration(bench, page.with_name("calibration.png"))


if __name__ == "__main__":
    main()
