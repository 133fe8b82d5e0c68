"""The recipe for mirscan's own models, from the data folder to a calibrated Model."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from scanner.classify import bare_measures
from scanner.folding import fold
from scanner.genome.readers import genome_from_records
from scanner.models.geometry import ANIMAL, GEOMETRIES, PLANT
from scanner.models.model import BareScore, CladeModel
from scanner.models.protocol import Classifier
from scanner.models.signatures import Signatures, signature
from scanner.models.stem.classifier import HairpinNet
from scanner.models.stem.columns import column_count
from scanner.sequences import decode, encode
from scanner.train.labelled import Labelled
from scanner.train.mining import ordinary_hairpins
from scanner.train.recipe.corpus import Corpus
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.networks import Networks
from scanner.train.recipe.settings import COPY_RULES, FIRST_GUESS, FIRST_LIMITS, MOST_INDEX

SIEVE_PASSES = 0.15  # of the training genomes' stems
BARE = 700  # hairpins of each class that fit the score of `classify`
SIGNATURE_BASES = 30_000  # of flank, for a species to have a signature


def uncalibrated(networks: Networks) -> CladeModel:
    geometry, clade = networks.geometry, networks.clade
    columns = column_count(geometry.window)
    classifier = HairpinNet(networks.ensemble, columns, geometry.flank, knows_arms=True)
    sieve, cutoff = networks.sieve_logit(SIEVE_PASSES), float(logit(networks.sizes.cutoff))
    return CladeModel(
        geometry=geometry,
        sieve=networks.sieve,
        gate=networks.gate,
        classifier=classifier,
        families=fit_families(members_of(networks.genes, clade), clade),
        screen=FIRST_GUESS,
        weights=FIRST_GUESS,
        limits=replace(FIRST_LIMITS, sieve=sieve, cutoff=cutoff),
        copy_rules=COPY_RULES,
        bare=fit_bare_score(networks, classifier),
        false_calls=np.zeros((1, 2), np.float32),
    )


def fit_bare_score(networks: Networks, classifier: Classifier) -> BareScore:
    """On held-out genes and ordinary stems without flanks, as `classify` meets them."""
    genes, rng = networks.genes, np.random.default_rng(5)
    weight = genes.weight * genes.held_out
    rows = rng.choice(len(weight), BARE, p=weight / weight.sum())
    true = [fold(genes.precursors[k].hairpin[: PLANT.window]) for k in rows]
    lengths = np.array([len(x.sequence) for x in true])
    held_out = [x.codes[slice(*y)] for x in networks.corpus.genomes for y in x.held_out[:8]]
    with genome_from_records([("sample", decode(np.concatenate(held_out)))]) as genome:
        both = Labelled.of(true, ordinary_hairpins(genome, ANIMAL, lengths, rng))
    measures = bare_measures(classifier.logits(both.hairpins), both.hairpins, MOST_INDEX)
    even = LogisticRegression(C=30, class_weight="balanced").fit(measures, both.labels)
    return BareScore(float(even.intercept_[0]), even.coef_[0].tolist(), MOST_INDEX)


def fit_signatures(corpus: Corpus) -> Signatures:
    flanks: dict[str, set[str]] = defaultdict(set)
    for x in corpus.precursors:
        if x.clade == "animal":
            flanks[x.species] |= {x.upstream, x.downstream}
    joined = ["N".join(sorted(x)) for x in flanks.values()]
    rows = {
        clade: [signature(x.codes) for x in corpus.genomes if x.clade == clade]
        for clade in GEOMETRIES
    }
    rows["animal"] += [signature(encode(x)) for x in joined if len(x) >= SIGNATURE_BASES]
    return Signatures(**{clade: np.array(x) for clade, x in rows.items()})
