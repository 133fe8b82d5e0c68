"""Measure how well tuning holds, and make the shipped profiles.

    python benchmarks/tuning.py DATA WORK [--docs docs] [--only profiles]

The table of profiles also rewrites the files in scanner/profiles.
"""

from dataclasses import replace
from itertools import combinations
from statistics import median

from pages import header, row
from scans import Scans, command

from scanner.cutoffs import apply_cutoffs
from scanner.evaluate.metrics import Curve, evaluate
from scanner.evaluate.tuning import Goal, match_scan, tune_on_known, tune_on_scores
from scanner.formats.annotations import Locus, read_annotation
from scanner.formats.profiles import SHIPPED_FOLDER, format_profile, profile_of
from scanner.hits import Cutoffs, Scan
from scanner.models.files import DEFAULT_MODEL, load_model

# What each profile is tuned on, and how many times richer in genes that is than its scores assume.
SPECIES = {
    "worm": ("the C. elegans genome (ce10)", 1),
    "fly": ("D. melanogaster arm 2R (dm3)", 1),
    "human": ("human chromosome 20 (hg19) with other genes spliced in", 10),
    "arabidopsis": ("A. thaliana chromosome 1 (TAIR10)", 1),
}
WORM_CHROMOSOMES = ("chrI", "chrII", "chrIII", "chrIV", "chrV", "chrX")
TARGET, TOLERANCE = 0.8, 0.15

Benchmark = tuple[Scan, list[Locus]]


def benchmark_of(scans: Scans, name: str) -> Benchmark:
    return scans.of(name), read_annotation(scans.truth(name)).loci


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


def halves(scans: Scans) -> None:
    """Tune on three chromosomes and test on the other three, in all twenty ways."""
    header("tuned on", "`min_score`", "`max_mfe`", "expected", "on the other half")
    worm, precisions = benchmark_of(scans, "worm"), []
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


def without_known(scans: Scans) -> None:
    header("genome", "goal", "`min_score`", "expected precision", "true precision", "true recall")
    for name in SPECIES:
        benchmark = benchmark_of(scans, name)
        if SPECIES[name][1] == 1:  # a spliced genome has no true precision
            for goal in Goal(precision=TARGET), Goal():
                tuning = tune_on_scores(benchmark[0], goal)
                true = measure(benchmark, tuning.cutoffs)
                row(name, goal, limits(tuning.cutoffs)[0], tuning.fitted.precision[0], *true)


def profiles(scans: Scans) -> None:
    header("profile", "tuned on", "genes", "`min_score`", "`max_mfe`", "expected")
    weights = load_model(DEFAULT_MODEL).checksum
    for name, (source, richness) in SPECIES.items():
        scan, truth = benchmark_of(scans, name)
        tuning = tune_on_known(scan, truth, Goal(), richness)
        assert tuning.validated
        genes = round(tuning.fitted.genes)
        row(f"`{name}`", source, genes, *limits(tuning.cutoffs), pair(tuning.validated))
        comments = [
            f"The best F1 on {source},",
            "scanned with weights that never saw these genes. Made by benchmarks/tuning.py.",
        ]
        profile = replace(profile_of(scan, tuning.cutoffs), model=DEFAULT_MODEL, weights=weights)
        (SHIPPED_FOLDER / f"{name}.toml").write_text(format_profile(profile, comments))


if __name__ == "__main__":
    command(__doc__, {"halves": halves, "without-known": without_known, "profiles": profiles})()
