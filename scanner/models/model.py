"""All that a scan has learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scanner.models.families import Families
from scanner.models.geometry import Geometry
from scanner.models.protocol import Classifier, Tensors
from scanner.models.signatures import Signatures

TermWeights = Mapping[str, Mapping[str, float]]  # by the name of a term of the evidence


@dataclass(frozen=True)
class Limits:
    """Where the stages of a scan cut."""

    sieve: float  # the least logit that goes on to the gate
    satellite: float  # a stem with a greater tandem share is not read
    strand_margin: float  # log odds; a greater lead of one strand is final before the fold
    fold: float  # the least log odds, by all the evidence so far, that are worth a fold
    ordinary_length: float  # nt; a longer hairpin costs more to fold, and needs more
    cutoff: float  # the default, as log odds
    small_input: float  # bases; below this the default loosens, and so do the sieve and the fold
    most_slack: float  # log odds: the most by which the limit of a fold loosens
    sieve_slack: float  # the share of that by which the sieve does
    # Log odds: a candidate this far below the default cut-off before its fold seldom passes after.
    # With None, as for a classifier that the gate knows nothing of, all are folded at once.
    fold_gain: float | None = None
    reads_gain: float = 1.5  # more with reads, which weigh anew where a fold moves the arms


@dataclass(frozen=True)
class CopyRules:
    free_copies: float  # this many whole copies cost nothing
    whole_quantile: float  # a copy is whole if the words at this quantile have it
    depth_quantile: float  # this share of the input is taken for single-copy sequence
    by_record: bool  # whether each record is a genome of its own


@dataclass(frozen=True)
class BareScore:
    """The log odds of a hairpin that comes without a genome, where 0 is even."""

    offset: float
    slopes: Sequence[float]  # of `classify.bare_measures`
    most_index: float  # kcal/mol for each G or C; more adds nothing
    either: float  # the cost of trying both clades, which gives a false hairpin two chances


@dataclass(frozen=True)
class CladeModel:
    geometry: Geometry
    sieve: Tensors  # the gate's first, tiny network
    gate: Tensors
    classifier: Classifier
    families: Families
    screen: TermWeights  # before the fold
    weights: TermWeights  # after it
    limits: Limits
    copy_rules: CopyRules
    bare: BareScore
    false_calls: NDArray[np.float32]  # rows of rising log odds, and the false calls per Mb above

    def with_classifier(self, classifier: Classifier, weights: TermWeights) -> "CladeModel":
        """A new one may like what the gate does not, so no fold can be put off."""
        limits = replace(self.limits, fold_gain=None)
        return replace(self, classifier=classifier, weights=weights, limits=limits)

    def for_size(self, bases: int) -> "CladeModel":
        """A small input can afford more folds: about e times as many for each unit of slack."""
        limits = self.limits
        slack = float(np.clip(2 * np.log(limits.small_input / max(bases, 1)), 0, limits.most_slack))
        sieve = limits.sieve - limits.sieve_slack * slack
        return replace(self, limits=replace(limits, sieve=sieve, fold=limits.fold - slack))


@dataclass(frozen=True)
class VirusRules:
    """How the animal model changes for a virus. Nothing then depends on the other records."""

    log_odds: float  # added to every candidate's
    fold_shift: float  # added to the limit of a fold
    cutoff: float  # the default, as log odds
    without: Sequence[str]  # terms

    def applied_to(self, animal: CladeModel) -> CladeModel:
        def changed(weights: TermWeights) -> TermWeights:
            kept = {name: own for name, own in weights.items() if name not in self.without}
            return reweighted(kept, "hairpin", bias=weights["hairpin"]["bias"] + self.log_odds)

        limits = animal.for_size(0).limits
        return replace(
            animal,
            screen=changed(animal.screen),
            weights=changed(animal.weights),
            limits=replace(
                limits, fold=limits.fold + self.fold_shift, cutoff=self.cutoff, small_input=1
            ),
            copy_rules=replace(animal.copy_rules, by_record=True),
            false_calls=animal.false_calls + np.array([self.log_odds, 0], np.float32),
        )


def reweighted(weights: TermWeights, term: str, **changes: float) -> TermWeights:
    return {**weights, term: {**weights[term], **{k: float(x) for k, x in changes.items()}}}


@dataclass(frozen=True)
class Model:
    name: str
    training_data: str
    source: str  # of the classifier's architecture
    animal: CladeModel
    plant: CladeModel
    virus: VirusRules
    signatures: Signatures
    checksum: str = ""  # of the file that it was read from

    def of(self, clade: str) -> CladeModel:
        if clade == "virus":
            return self.virus.applied_to(self.animal)
        return self.plant if clade == "plant" else self.animal

    def with_clade(self, clade: str, part: CladeModel) -> "Model":
        return replace(self, plant=part) if clade == "plant" else replace(self, animal=part)
