"""Fit the score that `classify` gives to a hairpin without a genome."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from scanner.classify import bare_measures, hairpin_odds
from scanner.folding import Hairpin, fold
from scanner.genome.readers import genome_from_records
from scanner.models.geometry import ANIMAL, GEOMETRIES, PLANT
from scanner.models.model import BareScore, Model
from scanner.models.protocol import Classifier
from scanner.sequences import decode, reverse_complement
from scanner.train.labelled import Labelled
from scanner.train.mining import ordinary_hairpins
from scanner.train.recipe.networks import Networks
from scanner.train.recipe.settings import MOST_INDEX

EACH = 700  # hairpins of each class
MADE_UP = 150  # simple repeats among the negatives, and as many perfect palindromes


def bare_hairpins(networks: Networks) -> Labelled:
    """Held-out genes and ordinary stems without flanks, as `classify` meets them."""
    genes, rng = networks.genes, np.random.default_rng(5)
    weight = genes.weight * genes.held_out
    rows = rng.choice(len(weight), EACH, p=weight / weight.sum())
    true = [fold(genes.precursors[k].hairpin[: PLANT.window]) for k in rows]
    lengths = np.array([len(x.sequence) for x in true])
    held_out = [x.codes[slice(*y)] for x in networks.corpus.genomes for y in x.held_out[:8]]
    with genome_from_records([("sample", decode(np.concatenate(held_out)))]) as genome:
        ordinary = [
            replace(x, upstream="", downstream="")
            for x in ordinary_hairpins(genome, ANIMAL, lengths, rng)
        ]
    return Labelled.of(true, ordinary + _repeats(rng))


def _repeats(rng: np.random.Generator) -> list[Hairpin]:
    def bases(count: int) -> np.ndarray:
        return rng.integers(4, size=count, dtype=np.uint8)

    sequences = []
    for _ in range(MADE_UP):
        unit, arm = bases(int(rng.integers(1, 4))), bases(int(rng.integers(24, 70)))
        sequences.append(np.resize(np.append(unit, reverse_complement(unit)), 2 * len(arm) + 20))
        sequences.append(
            np.concatenate([arm, bases(int(rng.integers(20))), reverse_complement(arm)])
        )
    return [fold(decode(x)) for x in sequences]


def fit_bare_score(classifier: Classifier, data: Labelled) -> BareScore:
    measures = bare_measures(classifier.logits(data.hairpins), data.hairpins, MOST_INDEX)
    even = LogisticRegression(C=30, max_iter=1000).fit(measures, data.labels)
    return BareScore(float(even.intercept_[0]), even.coef_[0].tolist(), MOST_INDEX, 0.0)


def with_either_cost(model: Model, animal: Labelled) -> Model:
    """Trying both clades then passes as many false hairpins as the animal model does alone."""
    false = animal.take(~animal.labels).hairpins
    own, other = (hairpin_odds(model.of(clade), false)[0] for clade in GEOMETRIES)
    cost = max(float(np.quantile(np.maximum(own, other), np.mean(own < 0))), 0.0)
    for clade in GEOMETRIES:
        part = model.of(clade)
        model = model.with_clade(clade, replace(part, bare=replace(part.bare, either=cost)))
    return model
