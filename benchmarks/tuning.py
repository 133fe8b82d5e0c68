"""Measure how well tuning holds, and make the shipped profiles.

    python benchmarks/tuning.py DATA SCANS [--profiles scanner/profiles] [--page docs/tuning.md]

SCANS holds worm.gff, fly.gff, human.gff and arabidopsis.gff: the benchmark genomes of DATA,
scanned with the benchmark weights at --min-score 0.
"""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import median

import click
from pages import page_option, publish

from scanner.cutoffs import apply_cutoffs
from scanner.evaluate.metrics import Curve, evaluate
from scanner.evaluate.tuning import Goal, match_scan, tune_on_families, tune_on_known
from scanner.formats.annotations import Locus, read_annotation
from scanner.formats.gff import read_scan
from scanner.formats.profiles import format_profile, profile_of
from scanner.hits import Cutoffs, Scan

SHIPPED_MODEL = "mirscan"
# What each profile is tuned on, and how many times richer in genes that is than the whole genome.
SPECIES = {
    "worm": ("the C. elegans genome (ce10)", 1),
    "fly": ("D. melanogaster arm 2R (dm3)", 1),
    "human": ("human chromosome 20 (hg19) with other genes spliced in", 40),
    "arabidopsis": ("A. thaliana chromosome 1 (TAIR10)", 1),
}
WORM_CHROMOSOMES = ("chrI", "chrII", "chrIII", "chrIV", "chrV", "chrX")
TARGET, TOLERANCE = 0.8, 0.15

Benchmark = tuple[Scan, list[Locus]]


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in cells) + " |")


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def pair(point: Curve) -> str:
    return f"{point.precision[0]:.2f}, {point.recall[0]:.2f}"


def limits(cutoffs: Cutoffs) -> tuple[str, str]:
    return f"{cutoffs.min_score:g}", f"{cutoffs.max_mfe:g}"


def measure(benchmark: Benchmark, cutoffs: Cutoffs) -> tuple[float, float]:
    """The precision and recall of what the cut-offs keep."""
    scan, truth = benchmark
    figures = evaluate(match_scan(apply_cutoffs(scan, cutoffs), truth)[1], None, 0).figures
    return figures["precision"], figures["recall"]


def part(benchmark: Benchmark, names: tuple[str, ...]) -> Benchmark:
    scan, truth = benchmark
    hits = tuple(hit for hit in scan.hits if hit.seqid in names)
    return replace(scan, hits=hits), [locus for locus in truth if locus.seqid in names]


def halves(worm: Benchmark) -> None:
    """Tune on three chromosomes and test on the other three, in all twenty ways."""
    heading("tuned on", "`min_score`", "`max_mfe`", "expected", "on the other half")
    precisions = []
    for names in combinations(WORM_CHROMOSOMES, 3):
        others = tuple(x for x in WORM_CHROMOSOMES if x not in names)
        tuning = tune_on_known(*part(worm, names), Goal(precision=TARGET))
        precision, recall = measure(part(worm, others), tuning.cutoffs)
        precisions.append(precision)
        if names in (WORM_CHROMOSOMES[:3], WORM_CHROMOSOMES[3:]):
            assert tuning.validated
            tested = f"{precision:.2f}, {recall:.2f}"
            row(", ".join(names), *limits(tuning.cutoffs), pair(tuning.validated), tested)
    close = sum(abs(x - TARGET) <= TOLERANCE + 1e-9 for x in precisions)
    print(
        f"\nOver all {len(precisions)} ways to choose the three, precision on the other half is "
        f"{min(precisions):.2f} to {max(precisions):.2f}\n(median {median(precisions):.2f}), "
        f"and {close} are within {TOLERANCE} of the goal."
    )


def without_known(benchmarks: dict[str, Benchmark]) -> None:
    heading("genome", "`min_score`", "estimated", "true")
    for name, benchmark in benchmarks.items():
        if SPECIES[name][1] == 1:  # elsewhere the scores are not calibrated
            tuning = tune_on_families(benchmark[0], Goal())
            true = "{:.2f}, {:.2f}".format(*measure(benchmark, tuning.cutoffs))
            row(name, limits(tuning.cutoffs)[0], pair(tuning.fitted), true)


def profiles(benchmarks: dict[str, Benchmark], folder: Path | None) -> None:
    heading("profile", "tuned on", "genes", "`min_score`", "`max_mfe`", "expected")
    for name, (scan, truth) in benchmarks.items():
        source, richness = SPECIES[name]
        tuning = tune_on_known(scan, truth, Goal(), richness)
        assert tuning.validated
        genes = round(tuning.fitted.genes)
        row(f"`{name}`", source, genes, *limits(tuning.cutoffs), pair(tuning.validated))
        if folder:
            comments = [
                f"The best F1 on {source},",
                "scanned with weights that never saw these genes. Made by benchmarks/tuning.py.",
            ]
            profile = replace(profile_of(scan, tuning.cutoffs), model=SHIPPED_MODEL)
            folder.mkdir(exist_ok=True)
            (folder / f"{name}.toml").write_text(format_profile(profile, comments))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("scans", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--profiles", "folder", type=click.Path(path_type=Path), help="Write them here.")
@page_option
def main(data: Path, scans: Path, folder: Path | None, page: Path | None) -> None:
    benchmarks = {}
    for name in SPECIES:
        scan = read_scan(scans / f"{name}.gff")
        if scan.cutoffs != Cutoffs(min_score=0):
            raise click.ClickException(f"{name}.gff was not made with --min-score 0 alone")
        benchmarks[name] = scan, read_annotation(data / "benchmark" / f"{name}.truth.bed").loci
    publish("halves", lambda: halves(benchmarks["worm"]), page)
    publish("without-known", lambda: without_known(benchmarks), page)
    publish("profiles", lambda: profiles(benchmarks, folder), page)


if __name__ == "__main__":
    main()
