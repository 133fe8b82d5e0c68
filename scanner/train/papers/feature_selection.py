"""Rank features by Select-K-Best and by recursive elimination, as H-DNN does."""

import numpy as np
from scipy.stats import rankdata
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold

from scanner.train.tables import sample_rows

FOLDS = 3
MAX_ROWS = 2000  # enough to rank 29 features
MIN_CLASS = 10 * FOLDS  # with fewer of a class, cross-validation cannot tell subsets apart
MIN_GAIN = 0.02  # about the noise of average precision over a few hundred miRNAs
STRIDE = 4  # features between the sizes of subset that are tried


def select_features(
    x: np.ndarray, labels: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the features to keep, and the two rankings.

    The top of either ranking replaces the whole set only if its cross-validated average precision
    is higher by MIN_GAIN.
    """
    rows = sample_rows(labels, MAX_ROWS, random)
    x, labels = x[rows].astype(float), labels[rows]
    ranks = rank_features(x, labels)
    everything = np.ones(x.shape[1], bool)
    if min(labels.sum(), (~labels).sum()) < MIN_CLASS:
        return everything, ranks

    sizes = range(x.shape[1], 0, -STRIDE)
    subsets = [(method, size) for size in sizes for method in range(len(ranks))]
    scores = np.zeros((FOLDS, len(subsets)))
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=random.integers(2**31))
    for fold, (train, test) in enumerate(folds.split(x, labels)):
        fold_ranks = rank_features(x[train], labels[train])
        for column, (method, size) in enumerate(subsets):
            top = x[:, fold_ranks[method] <= size]
            decisions = (
                RidgeClassifier().fit(top[train], labels[train]).decision_function(top[test])
            )
            scores[fold, column] = average_precision_score(labels[test], decisions)
    gains = (scores - scores[:, :1]).mean(axis=0)
    method, size = subsets[gains.argmax()]
    return (ranks[method] <= size if gains.max() > MIN_GAIN else everything), ranks


def rank_features(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Ranks from 1: by the F statistic, and by elimination from a ridge classifier."""
    varied = np.ptp(x, axis=0) > 0
    f_statistics = np.full(x.shape[1], -1.0)
    if varied.any():
        with np.errstate(divide="ignore", invalid="ignore"):  # a feature may be constant in a class
            f_statistics[varied] = SelectKBest(k="all").fit(x[:, varied], labels).scores_
    eliminated = RFE(RidgeClassifier(), n_features_to_select=1).fit(x, labels).ranking_
    return np.stack([rankdata(-np.nan_to_num(f_statistics), method="ordinal"), eliminated])
