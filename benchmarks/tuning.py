"""Measure how well tuning holds, and make the shipped profiles.

    python benchmarks/tuning.py DATA SCANS [--profile-scans FOLDER] [--weights CHECKSUM] \\
        [--profiles scanner/profiles] [--page docs/tuning.md]

SCANS holds worm.gff, fly.gff, human.gff and arabidopsis.gff: the benchmark genomes of DATA,
scanned with the benchmark weights at --min-score 0. FOLDER holds the same four, scored with the
shipped weights' evidence on networks that never saw the genome.
"""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import median

import click
from pages import header, page_option, publish, row

from scanner.cutoffs import apply_cutoffs
from scanner.evaluate.metrics import Curve, evaluate
from scanner.evaluate.tuning import Goal, match_scan, tune_on_known, tune_on_scores
from scanner.formats.annotations import Locus, read_annotation
from scanner.formats.gff import read_scan
from scanner.formats.profiles import format_profile, profile_of
from scanner.hits import Cutoffs, Scan
from scanner.models.files import DEFAULT_MODEL, load_model

# What each profile is tuned on, and how many times richer in genes that is than the whole genome.
SPECIES = {
    "worm": ("the C. elegans genome (ce10)", 1),
    "fly": ("D. melanogaster arm 2R (dm3)", 1),
    "human": ("human chromosome 20 (hg19) with other genes spliced in", 40),
    "arabidopsis": ("A. thaliana chromosome 1 (TAIR10)", 1),
}
WORM_CHROMOSOMES = ("chrI", "chrII", "chrIII", "chrIV", "chrV", "chrX")
TARGET, TOLERANCE = 0.8, 0.15

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Benchmark = tuple[Scan, list[Locus]]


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
    header("tuned on", "`min_score`", "`max_mfe`", "expected", "on the other half")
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
    header("genome", "goal", "`min_score`", "expected precision", "true precision", "true recall")
    for name, benchmark in benchmarks.items():
        if SPECIES[name][1] == 1:  # a spliced genome has no true precision
            for goal in Goal(precision=TARGET), Goal():
                tuning = tune_on_scores(benchmark[0], goal)
                true = measure(benchmark, tuning.cutoffs)
                row(name, goal, limits(tuning.cutoffs)[0], tuning.fitted.precision[0], *true)


def profiles(benchmarks: dict[str, Benchmark], weights: str, folder: Path | None) -> None:
    header("profile", "tuned on", "genes", "`min_score`", "`max_mfe`", "expected")
    for name, (scan, truth) in benchmarks.items():
        source, richness = SPECIES[name]
        tuning = tune_on_known(scan, truth, Goal(), richness)
        assert tuning.validated
        genes = round(tuning.fitted.genes)
        row(f"`{name}`", source, genes, *limits(tuning.cutoffs), pair(tuning.validated))
        if folder:
            comments = [
                f"The best F1 on {source},",
                "scanned with networks that never saw these genes. Made by benchmarks/tuning.py.",
            ]
            profile = replace(
                profile_of(scan, tuning.cutoffs), model=DEFAULT_MODEL, weights=weights
            )
            folder.mkdir(exist_ok=True)
            (folder / f"{name}.toml").write_text(format_profile(profile, comments))


def read_benchmarks(data: Path, scans: Path) -> dict[str, Benchmark]:
    benchmarks = {}
    for name in SPECIES:
        scan = read_scan(scans / f"{name}.gff")
        if scan.cutoffs != Cutoffs(min_score=0):
            raise click.ClickException(f"{scans / name}.gff was not made with --min-score 0 alone")
        benchmarks[name] = scan, read_annotation(data / "benchmark" / f"{name}.truth.bed").loci
    return benchmarks


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.argument("scans", type=FOLDER)
@click.option("--profile-scans", type=FOLDER, help="Tune the shipped profiles on these.")
@click.option("--weights", help="The profiles' checksum.  [default: the shipped model's]")
@click.option("--profiles", "folder", type=click.Path(path_type=Path), help="Write them here.")
@page_option
def main(
    data: Path,
    scans: Path,
    profile_scans: Path | None,
    weights: str | None,
    folder: Path | None,
    page: Path | None,
) -> None:
    if folder and not profile_scans:
        raise click.UsageError("--profiles needs --profile-scans")
    benchmarks = read_benchmarks(data, scans)
    publish("halves", lambda: halves(benchmarks["worm"]), page)
    publish("without-known", lambda: without_known(benchmarks), page)
    if profile_scans:
        own, checksum = (
            read_benchmarks(data, profile_scans),
            weights or load_model(DEFAULT_MODEL).checksum,
        )
        publish("profiles", lambda: profiles(own, checksum, folder), page)


if __name__ == "__main__":
    main()
