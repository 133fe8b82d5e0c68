"""H-DNN, the network alone and a plain tree, on five rebuilt sets at the paper's imbalances.

Positives are precursors of at most 160 nt from miRBase 17 or earlier, up to the paper's numbers.
Negatives are random genomic windows of the same lengths, with no known arm; stem-loops would be
harder than the paper's. A run thins a set to the ratio and splits it 70:30 at random, so relatives
may fall on both sides. A summary's baselines are means over its sets.
"""

from functools import partial
from pathlib import Path

import click
import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.pages import header, publish, row
from benchmarks.papers.figures import mean, metrics, short, spread
from benchmarks.papers.rebuilt import rebuilt_set
from benchmarks.papers.sets import Sets, benchmark
from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import FEATURES, features_of, standardise
from scanner.models.h_dnn.classifier import HDnn
from scanner.models.h_dnn.network import outputs
from scanner.train.cache import cached, source_of
from scanner.train.papers.feature_ranks import rank_features
from scanner.train.papers.h_dnn import trees
from scanner.train.tables import Table

RATIOS = (1, 100, 500, 1000, 2000, 5000)
# The paper's F1 for each set, by the number of negatives to a miRNA.
PAPER = {
    "animal": dict(zip(RATIOS, (0.93, 0.82, 0.70, 0.69, 0.64, 0.55), strict=True)),
    "plant": dict(zip(RATIOS, (0.95, 0.87, 0.76, 0.71, 0.70, 0.61), strict=True)),
    "human": dict(zip(RATIOS, (0.94, 0.83, 0.76, 0.72, 0.77, 0.76), strict=True)),
    "Arabidopsis": dict(zip(RATIOS, (0.93, 0.95, 0.81, 0.72, 0.75, 0.50), strict=True)),
    "virus": {1: 0.94, 100: 0.94, 200: 0.50, 300: 0.75, 400: 0.50},
}
BASELINES = ("network alone", "plain tree")
TEST_SHARE = 0.3


def thinned(
    positives: np.ndarray, negatives: np.ndarray, ratio: int, random: np.random.Generator
) -> tuple[Table, Table]:
    """Thin one class to the ratio, and split each at random for training and testing."""
    count = min(len(positives), round(len(negatives) / ratio))
    train, test = [], []
    for rows, size in ((positives, count), (negatives, count * ratio)):
        rows = random.permutation(rows)[:size]
        held = max(1, round(TEST_SHARE * len(rows)))
        train.append(rows[held:])
        test.append(rows[:held])
    return table_of(*train), table_of(*test)


def table_of(positives: np.ndarray, negatives: np.ndarray) -> Table:
    rows = np.concatenate([positives, negatives])
    return Table(rows, np.arange(len(rows)) < len(positives))


def run(positives: np.ndarray, negatives: np.ndarray, ratio: int, seed: int) -> dict:
    """The protocol has no validation set, so the whole tree is tested, uncut."""
    train, test = thinned(positives, negatives, ratio, np.random.default_rng(seed))
    *_, model = trees(train, seed)
    plain = DecisionTreeClassifier(random_state=seed).fit(*train)
    logits = {
        "H-DNN": model.logits_of(test.features),
        # The root's network is the baseline: it is trained on every row, in the same way.
        "network alone": outputs(model.networks[0], standardise(test.features, model.scaling)),
        "plain tree": plain.predict_proba(test.features)[:, 1] - 0.5,
    }
    labels = np.concatenate([train.labels, test.labels])
    return {
        "sizes": f"{labels.sum():,} + {(~labels).sum():,}",
        "ranks": model.ranks,
        **{method: metrics(test.labels, values) for method, values in logits.items()},
    }


def repeated(
    sets: Sets, name: str, negatives: int | None, thinnest: int, repeats: int
) -> dict[int, list[dict]]:
    classes = [features_of(x, fitted_regression()) for x in rebuilt_set(sets, name, negatives)]
    ratios = [ratio for ratio in PAPER[name] if ratio <= thinnest]
    code = source_of(run, metrics, trees, rank_features, HDnn, outputs, Table, standardise)

    def once(ratio: int, seed: int) -> dict:
        job = partial(run, *classes, ratio, seed)
        return cached(sets.cache, f"h-dnn-{name}-{ratio}", (job.args, code), job)

    return {ratio: [once(ratio, seed) for seed in range(repeats)] for ratio in ratios}


def print_summary(results: dict[str, dict[int, list[dict]]]) -> None:
    """A cell is the mean F1 over both classes, the paper's in brackets, and the miRNAs' F1."""
    ratios = list(next(iter(results.values())))
    header("set", *(f"1:{ratio:,}" for ratio in ratios))
    for name, own in results.items():
        hybrid = {ratio: [x["H-DNN"] for x in runs] for ratio, runs in own.items()}
        cells = (
            f"{spread(runs, 'mean F')} ({short(PAPER[name][ratio])}) {short(mean(runs, 'F'))}"
            for ratio, runs in hybrid.items()
        )
        row(name, *cells)
    for method in BASELINES:
        pooled = ([x[method] for own in results.values() for x in own[ratio]] for ratio in ratios)
        row(method, *(short(mean(runs, "mean F")) for runs in pooled))


def print_details(results: dict[str, dict[int, list[dict]]]) -> None:
    titles = "mean F1", "miRNA F1", "SE", *BASELINES, "first by Select-K-Best", "by elimination"
    header("set", "hairpins", *titles)
    for name, own in results.items():
        for runs in own.values():
            hybrid = (spread([x["H-DNN"] for x in runs], m) for m in ("mean F", "F", "SE"))
            baselines = (spread([x[method] for x in runs], "mean F") for method in BASELINES)
            firsts = np.mean([x["ranks"] for x in runs], axis=0).argmin(axis=1)
            row(name, runs[0]["sizes"], *hybrid, *baselines, *(FEATURES[i] for i in firsts))


@benchmark(__doc__)
@click.option("--set", "names", multiple=True, default=list(PAPER), type=click.Choice(list(PAPER)))
@click.option("--negatives", type=click.IntRange(1000), help="The most in a set.  [default: all]")
@click.option("--thinnest", default=RATIOS[-1], show_default=True, help="The last ratio to run.")
@click.option("--repeats", default=3, type=click.IntRange(2), show_default=True)
def main(sets: Sets, page: Path | None, names: tuple[str, ...], **options: int) -> None:
    results = {name: repeated(sets, name, **options) for name in names}
    publish("h-dnn-details", partial(print_details, results), page)
    if "virus" in results:  # its ratios are its own
        publish("h-dnn-virus", partial(print_summary, {"virus": results.pop("virus")}), page)
    if results:
        publish("h-dnn", partial(print_summary, results), page)


if __name__ == "__main__":
    main()
