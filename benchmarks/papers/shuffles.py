"""Fit the regression that stands in for folding shuffles, and check it on other shuffles.

The coefficients for mirscan's own energies are written to CACHE/shuffles.json.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.pages import header, publish, row
from benchmarks.papers.sets import Sets, benchmark
from scanner.models.features.measures import Folding
from scanner.models.features.shuffles import VERSION, Regression
from scanner.train.papers.shuffling import fit_regression, shuffle

# Few shuffles of many sequences pin a regression down best; a check needs many of each.
FIT_SEQUENCES, FIT_SHUFFLES = 1600, 3
CHECK_SEQUENCES, CHECK_SHUFFLES = 50, 40
FIT_GENOMES = ("mouse_slices", "rapeseed_scaffolds", "bee_scaffold", "mycobacterium", "viruses")


def fitting_sequences(sets: Sets, random: np.random.Generator) -> list[str]:
    """Pieces of five genomes, from AT-rich to GC-rich, and of precursors with their flanks."""
    sources = [sets.sequences(f"genomes/{name}") for name in FIT_GENOMES]
    known = [
        x["upstream"][-20:] + x["hairpin"] + x["downstream"][:20]
        for x in sets.precursors
        if not x["benchmark_group"]
    ]
    sources += [known] * 3
    pieces: list[str] = []
    while len(pieces) < FIT_SEQUENCES:
        length = int(np.clip(random.lognormal(np.log(90), 0.5), 20, 400))
        records = sources[random.integers(len(sources))]
        record = records[random.integers(len(records))]
        start = random.integers(max(1, len(record) - length))
        if "N" not in (piece := record[start : start + length]):
            pieces.append(piece)
    return pieces


def checking_sequences(sets: Sets, random: np.random.Generator) -> list[str]:
    """Precursors of the benchmark groups and pseudo-hairpins: the fit sees neither."""
    known = [x["hairpin"] for x in sets.precursors if x["benchmark_group"]]
    pseudo = sets.sequences("papers/lmkl-d/negatives")
    return [str(x) for rnas in (known, pseudo) for x in random.choice(rnas, CHECK_SEQUENCES // 2)]


def shuffled(sequences: list[str], count: int, random: np.random.Generator) -> list[str]:
    return [shuffle(sequence, random) for sequence in sequences for _ in range(count)]


def refitted(sets: Sets, turner_1999: bool) -> Regression:
    random = np.random.default_rng(0)
    sequences = shuffled(fitting_sequences(sets, random), FIT_SHUFFLES, random)
    measures = sets.measures("shuffles-fit", sequences, turner_1999)
    return fit_regression(measures.reshape(-1, FIT_SHUFFLES))


def print_check(sets: Sets, regression: Regression, turner_1999: bool) -> None:
    """A perfect regression would show about 0.16 and 0.11 in the first two rows, from sampling."""
    random = np.random.default_rng(2)
    sequences = checking_sequences(sets, random)
    own, shuffles = (
        sets.measures("shuffles-check", x, turner_1999)
        for x in (sequences, shuffled(sequences, CHECK_SHUFFLES, random))
    )
    shuffles = shuffles.reshape(-1, CHECK_SHUFFLES)
    mean, deviation = regression.predict(own)
    true_mean = shuffles["folding"].mean(axis=1)
    true_deviation = shuffles["folding"].std(axis=1, ddof=1)
    z = (own["folding"] - mean) / deviation
    true_z = (own["folding"] - true_mean) / true_deviation
    errors = {
        "RMS error of the mean, in standard deviations": (mean - true_mean) / true_deviation,
        "RMS error of the log standard deviation": np.log(deviation / true_deviation),
    }
    header("Turner 1999" if turner_1999 else "Turner 2004", *Folding._fields)
    for name, error in errors.items():
        row(name, *np.sqrt((error**2).mean(axis=0)))
    row("correlation of the z-scores", *np.corrcoef(z.T, true_z.T).diagonal(z.shape[1]))


@benchmark(__doc__)
def main(sets: Sets, page: Path | None) -> None:
    regressions = {old: refitted(sets, old) for old in (False, True)}
    stored = {name: x.T.round(7).tolist() for name, x in regressions[False]._asdict().items()}
    (sets.cache / "shuffles.json").write_text(json.dumps({"version": VERSION, **stored}) + "\n")
    for old, regression in regressions.items():
        name = "shuffles-1999" if old else "shuffles"
        publish(name, partial(print_check, sets, regression, old), page)


if __name__ == "__main__":
    main()
