"""Fit the regression that stands in for folding shuffles, and check it on other shuffles.

The coefficients are written to CACHE/shuffles.json; mirscan ships a copy in scanner/models.
"""

import json

import numpy as np
from figures import print_table
from sets import Sets, fold_all, measure_all

from scanner.models.features.measures import Folding
from scanner.models.features.shuffles import VERSION
from scanner.train.papers.shuffling import fit_regression, shuffle

# Few shuffles of many sequences pin a regression down best; a check needs many of each.
FIT_SEQUENCES, FIT_SHUFFLES = 1600, 3
CHECK_SEQUENCES, CHECK_SHUFFLES = 50, 40
FIT_GENOMES = ("mouse_slices", "rapeseed_scaffolds", "bee_scaffold", "mycobacterium", "viruses")


def fitting_sequences(sets: Sets, random: np.random.Generator) -> list[str]:
    """Pieces of five genomes, from AT-rich to GC-rich, and of precursors with their flanks."""
    sources = [sets.sequences(f"genomes/{name}") for name in FIT_GENOMES]
    known = [
        row["upstream"][-20:] + row["hairpin"] + row["downstream"][:20]
        for row in sets.precursors
        if not row["benchmark_group"]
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
    known = [row["hairpin"] for row in sets.precursors if row["benchmark_group"]]
    pseudo = sets.sequences("papers/lmkl-d/negatives")
    return [str(x) for rnas in (known, pseudo) for x in random.choice(rnas, CHECK_SEQUENCES // 2)]


def measure_shuffles(sequences: list[str], count: int, random: np.random.Generator) -> np.ndarray:
    """A row for each sequence, and a column for each of its shuffles."""
    shuffles = (shuffle(sequence, random) for sequence in sequences for _ in range(count))
    return measure_all(fold_all(shuffles)).reshape(-1, count)


def fitting_shuffles(sets: Sets) -> np.ndarray:
    random = np.random.default_rng(0)
    return measure_shuffles(fitting_sequences(sets, random), FIT_SHUFFLES, random)


def checking_shuffles(sets: Sets) -> tuple[np.ndarray, np.ndarray]:
    """The measures of the sequences themselves, and of their shuffles."""
    random = np.random.default_rng(2)
    sequences = checking_sequences(sets, random)
    return measure_all(fold_all(sequences)), measure_shuffles(sequences, CHECK_SHUFFLES, random)


def main(sets: Sets) -> None:
    regression = fit_regression(sets.cached("shuffles-fit", fitting_shuffles, sets))
    stored = {name: value.T.round(7).tolist() for name, value in regression._asdict().items()}
    (sets.cache / "shuffles.json").write_text(json.dumps({"version": VERSION, **stored}) + "\n")

    own, shuffles = sets.cached("shuffles-check", checking_shuffles, sets)
    mean, deviation = regression.predict(own)
    true_mean = shuffles["folding"].mean(axis=1)
    true_deviation = shuffles["folding"].std(axis=1, ddof=1)
    z = (own["folding"] - mean) / deviation
    true_z = (own["folding"] - true_mean) / true_deviation
    errors = {
        "RMS error of the mean, in standard deviations": (mean - true_mean) / true_deviation,
        "RMS error of the log standard deviation": np.log(deviation / true_deviation),
    }
    rows = [[name, *np.sqrt((error**2).mean(axis=0))] for name, error in errors.items()]
    rows.append(["correlation of the z-scores", *np.corrcoef(z.T, true_z.T).diagonal(z.shape[1])])
    print_table(["", *Folding._fields], rows)


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))
