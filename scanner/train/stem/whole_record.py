"""Train the network that reads measures of a whole record."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from scanner.models.features.table import standardise
from scanner.models.protocol import Tensors
from scanner.models.stem.whole_record import UNITS, record_measures
from scanner.models.tensors import as_type
from scanner.train.labelled import Labelled
from scanner.train.tables import Table

MEMBERS = 3
STEPS, BATCH, RATE, L2 = 1200, 200, 0.002, 0.03


def train_record_network(train: Labelled, seed: int) -> Tensors:
    """Several small networks, laid side by side as one that gives their mean logit."""
    table = Table(record_measures(train.hairpins), train.labels)
    scaling = table.scaling()
    x, batch = standardise(table.features, scaling), min(BATCH, len(train))
    members = [
        MLPClassifier(
            (UNITS // MEMBERS,),
            alpha=L2,
            batch_size=batch,
            learning_rate_init=RATE,
            max_iter=-(-STEPS * batch // len(train)),
            random_state=state,
        )
        for state in np.random.default_rng(seed).integers(2**31, size=MEMBERS)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stops by design
        for member in members:
            member.fit(x, train.labels)
    weights = {
        "hidden.kernel": np.hstack([member.coefs_[0] for member in members]),
        "hidden.bias": np.hstack([member.intercepts_[0] for member in members]),
        "output.kernel": np.hstack([member.coefs_[1][:, 0] for member in members]) / MEMBERS,
        "output.bias": np.mean([member.intercepts_[1] for member in members], axis=0),
    }
    return scaling | as_type(weights, np.float32)
