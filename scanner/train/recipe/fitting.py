"""Fit one clade's evidence, before the fold and after it, on the candidates that a scan folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scanner.evidence.traits import TRAITS
from scanner.models.model import CladeModel, TermWeights, reweighted
from scanner.scan.shortlist import fold_cost
from scanner.train.calibration import Sample, Spreads, fit_weights, with_weights
from scanner.train.recipe.sizes import Sizes

MEGABASES = 150  # what each sample counts for beside the first guess
READ_MEGABASES = 25  # the same for a library, since several cover the same genes
LOCAL: Spreads = {
    "hairpin": {"bias": 3, "gate": 0.5, "classifier": 0.5, "stability": 3, "long_loop": 0.2},
    "traits": dict.fromkeys(TRAITS, 0.25),
    # The samples have few genes that keep only a seed, so they say little of the first three.
    "family": {
        "bias": 0.6,
        "widespread": 0.3,
        "drift": 0.03,
        "anchor": 0.2,
        "other": 0.2,
        "certain": 1.5,
    },
    "repeat": {"excess": 2, "many": 1, "tandem": 4, "monotony": 3},
}
GENOME_WIDE: Spreads = {
    "lineage": {"slope": 0.2, "absent": 0.3},
    "paralogue": {"ratio": 5, "known": 0.1},
    "cluster": {"ratio": 4},
}
READS: Spreads = {
    "reads": {
        "bias": 3,
        "rarity": 0.25,
        "depth": 0.25,
        "guide_cut": 0.2,
        "star_cut": 0.1,
        "rescue": 0.12,
        "junk": 0.1,
    }
    | dict.fromkeys(
        (
            "ragged",
            "stray",
            "long",
            "antisense",
            "short",
            "overlong",
            "star",
            "first_u",
            "places",
            "crowd",
        ),
        0.4,
    )
}


@dataclass(frozen=True)
class Samples:
    held_out: Sample
    genomes: Sequence[Sample]
    libraries: Sequence[Sample]  # only the candidates with reads


def fit_evidence(model: CladeModel, samples: Samples, sizes: Sizes) -> CladeModel:
    """`model` holds the first guess, under which the samples were drawn."""
    held_out = samples.held_out
    share = sizes.held_out_weight if samples.genomes else 1
    plain, genomes = (
        [replace(held_out, per_mb=share * held_out.per_mb), *samples.genomes],
        share + len(samples.genomes),
    )
    unfolded = [_before_fold(x) for x in plain]
    hairpin = model.weights["hairpin"]
    guess = reweighted(
        model.weights,
        "hairpin",
        gate=hairpin["gate"] + 0.8 * hairpin["classifier"],
        classifier=0,
        stability=0,
    )
    spreads = {**LOCAL, "hairpin": {k: LOCAL["hairpin"][k] for k in ("bias", "gate", "long_loop")}}
    screen = _fit(unfolded, [_before_fold(x) for x in samples.libraries], guess, spreads)

    odds = [x.odds(screen) - fold_cost(x.candidates, model.limits) for x in unfolded]
    pooled, rates = np.concatenate(odds), np.concatenate([x.per_mb for x in plain]) / genomes
    order = np.argsort(-pooled)
    limit = float(pooled[order][np.cumsum(rates[order]) <= sizes.folds_per_mb][-1])
    folded = [x.take(own >= limit) for x, own in zip(plain, odds, strict=True)]

    weights = _fit(folded, samples.libraries, model.weights, LOCAL)
    model = replace(model, screen=screen, limits=replace(model.limits, fold=limit))
    pool = Sample.joined([replace(x, per_mb=x.per_mb / genomes) for x in plain])
    return with_weights(model, weights, pool)


def _before_fold(sample: Sample) -> Sample:
    assert sample.screened is not None
    return replace(sample, candidates=sample.screened)


def _fit(
    plain: Sequence[Sample], libraries: Sequence[Sample], guess: TermWeights, local: Spreads
) -> TermWeights:
    weights = fit_weights([x.held_still(guess) for x in plain], guess, local, MEGABASES)
    weights = fit_weights([x for x in plain if x.inputs], weights, GENOME_WIDE, MEGABASES)
    # The genome-wide terms would be misled by a list of the candidates with reads alone.
    nearby = {name: own for name, own in weights.items() if name not in GENOME_WIDE}
    return {**weights, **fit_weights(libraries, nearby, READS, READ_MEGABASES)}
