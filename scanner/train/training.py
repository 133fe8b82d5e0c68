"""Train or fine-tune the last stage of a model on a user's hairpins."""

import logging
import zlib
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import compress

import numpy as np
from sklearn import metrics

from scanner.classify import hairpin_odds
from scanner.evidence.scorer import Scorer
from scanner.folding import Hairpin
from scanner.models.files import DEFAULT_MODEL, load_model
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import CladeModel, Model
from scanner.models.protocol import Classifier
from scanner.progress import Progress, silent
from scanner.scan.shortlist import fold_cost
from scanner.train.calibration import Sample
from scanner.train.labelled import Labelled, split
from scanner.train.mining import Mined
from scanner.train.refitting import (
    bare,
    cautious_weights,
    even_offset,
    refitted,
    shifted_weights,
    trust_in,
)

# For each architecture, the module that trains it and where it is described.
TRAINERS = {
    "mirscan": (
        "stem.classifier",
        "mirscan: dilated convolutions along the stem, with heads for the cuts",
    ),
    "cl-pmi": ("papers.cl_pmi", "Wang et al. 2019, doi:10.3389/fgene.2019.00967"),
    "lmkl-d": ("papers.lmkl_d", "Shi et al. 2021, doi:10.1155/2021/9969282"),
    "h-dnn": (
        "papers.h_dnn",
        '"Hybrid Deep Neural Network for Handling Data Imbalance in Precursor MicroRNA", 2021',
    ),
}
VALIDATION_SHARE = 0.2
FEW = 10  # of a class in validation; with fewer, the figures are rough
CLADE_SAMPLE = 500  # positives that decide whether they are animal or plant
TOLERANCE = 0.02  # of average precision; fine-tuning that loses more on validation is undone

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    model: Model
    clade: str
    validation: Labelled
    figures: dict[str, float]  # on `validation`


@dataclass(frozen=True)
class Training:
    """The stages before the classifier, and the families, are those of `base`."""

    base: Model
    architecture: str
    tune: bool  # whether to go on from the base's classifier
    seed: int = 0
    progress: Progress = silent

    def on_hairpins(self, data: Labelled, clade: str) -> Trained:
        """With no genome to fit it on, the weights are cautious ones."""
        if clade == "auto":
            clade = clade_of(list(compress(data.hairpins, data.labels)))
        model, validation = self._fit(data, clade)
        model = self._with_bare_score(model, clade, validation)
        odds = hairpin_odds(model.of(clade), validation.hairpins)[0]
        named = self._named(model, clade, data, "other hairpins")
        return Trained(named, clade, validation, _figures(odds, validation.labels))

    def on_genome(self, mined: Mined) -> Trained:
        data, clade = mined.data, mined.clade
        model, validation = self._fit(data, clade)
        part = model.of(clade)
        model = model.with_clade(clade, refitted(part, _held_out(mined, validation, part)))
        genes = list(compress(validation.hairpins, validation.labels))
        negatives = mined.ordinary or list(compress(validation.hairpins, ~validation.labels))
        model = self._with_bare_score(model, clade, bare(genes, negatives))
        logits = part.classifier.logits(validation.hairpins)
        figures = _figures(logits + even_offset(logits, validation.labels), validation.labels)
        named = self._named(model, clade, data, "other hairpins of their genome")
        return Trained(named, clade, validation, figures)

    def _fit(self, data: Labelled, clade: str) -> tuple[Model, Labelled]:
        """The model with a new classifier and first weights for it, and the validation set."""
        train, validation = split(data, seed=self.seed, fraction=VALIDATION_SHARE)
        labels, start = validation.labels, self.base.of(clade)
        if min(labels.sum(), (~labels).sum()) < FEW:
            log.warning(
                f"validation has under {FEW} hairpins of one class, so its figures are rough"
            )
        trainer = import_module(f"scanner.train.{TRAINERS[self.architecture][0]}")
        init = start.classifier if self.tune else None
        classifier = trainer.fit(
            train, validation, seed=self.seed, init=init, progress=self.progress
        )
        if init and (blended := init.blended_with(classifier)):
            tuned = _tuned(start, blended, validation)
            return self.base.with_clade(clade, tuned), validation
        model, logits = self.base, classifier.logits(validation.hairpins)
        for name in self._changed(clade):
            part = model.of(name)
            weights = cautious_weights(part.screen, logits, labels)
            # These odds rest on the gate, as the default model's do and a published one's don't.
            false_calls = load_model(DEFAULT_MODEL).of(name).false_calls
            part = replace(part.with_classifier(classifier, weights), false_calls=false_calls)
            model = model.with_clade(name, part)
        return model, validation

    def _changed(self, clade: str) -> list[str]:
        """A classifier trained from nothing serves both clades."""
        return [clade] if self.tune else list(GEOMETRIES)

    def _with_bare_score(self, model: Model, clade: str, held: Labelled) -> Model:
        odds = hairpin_odds(model.of(clade), held.hairpins)[0]
        # A fine-tuned network has its first scale, which a few genes should hardly move.
        classifier = model.of(clade).classifier
        kept_scale = self.tune and classifier.blended_with(classifier)
        share = trust_in(held.labels.sum()) if kept_scale else 1
        offset = model.of(clade).bare.offset + share * even_offset(odds, held.labels)
        for name in self._changed(clade):
            part = model.of(name)
            model = model.with_clade(name, replace(part, bare=replace(part.bare, offset=offset)))
        return model

    def _named(self, model: Model, clade: str, data: Labelled, negatives: str) -> Model:
        """The name follows from the weights, so that a profile can tell two models apart."""
        tensors = sorted(model.of(clade).classifier.to_tensors().items())
        mark = zlib.crc32(b"".join(x.tobytes() for _, x in tensors))
        about = (
            f"{data.labels.sum():,} {clade} miRNAs against {(~data.labels).sum():,} {negatives}, "
            f"with seed {self.seed}; {'fine-tuned from' if self.tune else 'earlier stages from'} "
            f"{self.base.name}"
        )
        source = TRAINERS[self.architecture][1]
        return replace(
            model, name=f"{self.architecture}-{mark:08x}", training_data=about, source=source
        )


def clade_of(positives: list[Hairpin]) -> str:
    """By the default model: the other architectures hardly tell the clades apart."""
    model, some = load_model(DEFAULT_MODEL), positives[:: len(positives) // CLADE_SAMPLE + 1]
    return max(GEOMETRIES, key=lambda x: hairpin_odds(model.of(x), some)[0].mean())


def _tuned(start: CladeModel, classifier: Classifier, validation: Labelled) -> CladeModel:
    old, new = (x.logits(validation.hairpins) for x in (start.classifier, classifier))
    before, after = (metrics.average_precision_score(validation.labels, x) for x in (old, new))
    if after < before - TOLERANCE:
        log.warning(
            f"fine-tuning lowered the average precision on validation from {before:.3f} to "
            f"{after:.3f}, so the classifier is left as it was, and only calibrated anew"
        )
        return start
    weights = shifted_weights(start.weights, new - old, validation.labels)
    return start.with_classifier(classifier, weights)


def _held_out(mined: Mined, validation: Labelled, model: CladeModel) -> Sample:
    """The validation set's candidates that a scan would fold, standing for all of the genome's."""
    count, held = len(mined.candidates), set(validation.hairpins)
    true = mined.data.labels[:count]
    odds = Scorer(model.screen).odds(mined.candidates) + mined.offsets
    folded = odds - fold_cost(mined.candidates, model.limits) >= model.limits.fold
    rows = np.flatnonzero(folded & [x in held for x in mined.data.hairpins[:count]])
    whole, part = (np.bincount(true[x], mined.per_mb[x], 2) for x in (folded, rows))
    classes = true[rows].astype(int)
    candidates, hairpins = mined.candidates[rows], mined.data.take(rows).hairpins
    if hairpins:
        candidates["logit"] = model.classifier.logits(hairpins)
    return Sample(
        candidates,
        true[rows],
        mined.per_mb[rows] * whole[classes] / part[classes],
        offset=mined.offsets[rows],
    )


def _figures(odds: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    called = odds >= 0
    return {
        "average_precision": float(metrics.average_precision_score(labels, odds)),
        "auroc": float(metrics.roc_auc_score(labels, odds)),
        "sensitivity": float(called[labels].mean()),
        "specificity": float(1 - called[~labels].mean()),
        "f1": float(metrics.f1_score(labels, called)),
    }
