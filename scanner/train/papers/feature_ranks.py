"""Rank features by Select-K-Best and by recursive elimination, as H-DNN does."""

import numpy as np
from scipy.stats import rankdata
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import RidgeClassifier

from scanner.train.tables import sample_rows

MAX_ROWS = 2000  # enough to rank 29 features


def rank_features(x: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Ranks from 1: by the F statistic, and by elimination from a ridge classifier."""
    rows = sample_rows(labels, MAX_ROWS, random)
    x, labels = x[rows].astype(float), labels[rows]
    varied = np.ptp(x, axis=0) > 0
    f_statistics = np.full(x.shape[1], -1.0)
    if varied.any():
        with np.errstate(divide="ignore", invalid="ignore"):  # a feature may be constant in a class
            f_statistics[varied] = SelectKBest(k="all").fit(x[:, varied], labels).scores_
    eliminated = RFE(RidgeClassifier(), n_features_to_select=1).fit(x, labels).ranking_
    return np.stack([rankdata(-np.nan_to_num(f_statistics), method="ordinal"), eliminated])
