"""H-DNN, the network alone and a plain tree, on five rebuilt sets at the paper's imbalances."""

import numpy as np
from figures import means, metrics, print_table, spread
from rebuilt import POSITIVES, rebuilt_set
from sets import Sets
from sklearn.tree import DecisionTreeClassifier

from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import FEATURES, features_of, standardise
from scanner.models.h_dnn.network import outputs
from scanner.train.papers.h_dnn import trees
from scanner.train.tables import Table

RATIOS = (1, 100, 500, 1000, 2000, 5000)
VIRUS_RATIOS = (1, 50, 100, 200, 300, 400)
REPEATS = 5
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
        "network": outputs(
            model.networks[0], standardise(test.features, model.scaling) * model.kept
        ),
        "tree": plain.predict_proba(test.features)[:, 1] - 0.5,
    }
    labels = np.concatenate([train.labels, test.labels])
    return {
        "sizes": f"{labels.sum():,} + {(~labels).sum():,}",
        "splits": len(model.networks),
        "features": model.kept.sum(),
        "ranks": model.ranks,
        **{method: metrics(test.labels, values) for method, values in logits.items()},
    }


def main(sets: Sets) -> None:
    rows, rankings = [], []
    for name in POSITIVES:
        classes = [
            features_of(measures, fitted_regression()) for measures in rebuilt_set(sets, name)
        ]
        for ratio in VIRUS_RATIOS if name == "virus" else RATIOS:
            runs = [
                sets.cached(f"h-dnn-{name}-{ratio}-{seed}", run, *classes, ratio, seed)
                for seed in range(REPEATS)
            ]
            hybrid, *baselines = (
                [x[method] for x in runs] for method in ("H-DNN", "network", "tree")
            )
            row = [name, f"1:{ratio:,}", runs[0]["sizes"]]
            row += [spread(hybrid, metric) for metric in ("mean F", "F", "SE")]
            row += ["{:.2f} / {:.2f}".format(*means(x, ("mean F", "F"))) for x in baselines]
            rows.append([*row, "{:.1f} / {:.0f}".format(*means(runs, ("splits", "features")))])
            if ratio == 1:
                tops = np.mean([x["ranks"] for x in runs], axis=0).argsort()[:, :5]
                rankings.append([name, *(", ".join(FEATURES[i] for i in top) for top in tops)])
    header = ["set", "ratio", "hairpins", "mean F1", "miRNA F1", "SE", "network", "tree"]
    print_table([*header, "splits / features"], rows)
    print_table(["set, 1:1", "Select-K-Best", "recursive elimination"], rankings)


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))
