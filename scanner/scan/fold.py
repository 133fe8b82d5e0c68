"""The fold and the classifier: the costly stages, for the few candidates that are left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import FamilyTerm, recognised
from scanner.evidence.reads.piles import depths, hairpin_codes, piles_on
from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates, Inputs
from scanner.folding import Hairpin, fold
from scanner.models.model import CladeModel, Model
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import predict_stems
from scanner.scan.chunks import Search
from scanner.scan.pairing.arms import place_arms
from scanner.scan.pairing.stars import bridge
from scanner.sequences import Codes, decode
from scanner.stems import stems_of

FLANK = 40  # nt handed to the classifier on each side
BATCH = 32  # candidates in a unit of work
# What the folded structure tells better than the swept stem did.
OF_THE_FOLD = ["logit", "stability", "embedding"]
OF_THE_ARMS = ["guide", "cuts", "seed", "sketch", "traits", *FamilyTerm.columns]

Excerpt = tuple[str, str, str]  # a hairpin, and its upstream and downstream flanks


@dataclass(frozen=True)
class Batch:
    candidates: Candidates
    excerpts: list[Excerpt]
    depths: list[np.ndarray] | None  # of the reads that start at each base of each hairpin


@dataclass(frozen=True)
class Calls:
    """Classified candidates, in order of start."""

    candidates: Candidates
    hairpins: list[Hairpin]

    @classmethod
    def joined(cls, parts: Sequence["Calls"]) -> "Calls":
        candidates = np.concatenate([np.zeros(0, CANDIDATE), *(x.candidates for x in parts)])
        hairpins = [hairpin for x in parts for hairpin in x.hairpins]
        return cls(candidates, hairpins)[np.argsort(candidates["start"], kind="stable")]

    def rows_in(self, listed: Candidates) -> list[int]:
        """Where each was among the candidates that were sent to be folded."""
        key = ["start", "end", "reverse", "gate"]
        rows = {place: row for row, place in enumerate(listed[key].tolist())}
        return [rows[place] for place in self.candidates[key].tolist()]

    def __getitem__(self, rows: np.ndarray) -> "Calls":
        rows = np.arange(len(self.hairpins))[rows]
        return Calls(self.candidates[rows], [self.hairpins[row] for row in rows])


def excerpt(codes: Codes, start: int, end: int) -> Excerpt:
    upstream = decode(codes[max(start - FLANK, 0) : start]).rpartition("N")[2]
    return decode(codes[start:end]), upstream, decode(codes[end : end + FLANK]).partition("N")[0]


def batches(candidates: Candidates, inputs: Inputs) -> Iterator[Batch]:
    """Candidates with their sequences. Identical ones have the same logit, and so share a batch."""
    genome, reads = inputs.part.genome, inputs.reads
    candidates = candidates[np.argsort(candidates["gate"], kind="stable")]
    for first in range(0, len(candidates), BATCH):
        own = candidates[first : first + BATCH]
        codes = (hairpin_codes(genome, row, FLANK, FLANK) for row in own)
        excerpts = [excerpt(x, FLANK, len(x) - FLANK) for x in codes]
        piles = None
        if reads:
            pile, lengths = piles_on(reads, genome, own)[0], own["end"] - own["start"]
            piles = [depths(pile[pile["hairpin"] == k], x) for k, x in enumerate(lengths)]
        yield Batch(own, excerpts, piles)


def classify_batch(model: Model, task: tuple[Search, Batch]) -> Calls:
    """Fold the candidates, drop those that are no hairpins, and classify the rest.

    One that is too long to be read whole is classified without the middle of its loop, whose own
    structure says nothing of the duplex and may hide it. It is left without a structure, for
    `fold_whole` to find if it is wanted.
    """
    search, batch = task
    clade, folded, candidates = search.model_in(model), cache(fold), batch.candidates.copy()
    hairpins, kept = [], []
    for (sequence, upstream, downstream), arms in zip(
        batch.excerpts, candidates["arms"].tolist(), strict=True
    ):
        ends = len(sequence) if len(sequence) <= search.read_whole else clade.geometry.kept_loop
        kept.append(bridge(0, len(sequence), arms[1:3], min(ends, arms[2] - arms[1])))
        short = "".join([sequence[k] for k in kept[-1]])
        hairpins.append(replace(folded(short), upstream=upstream, downstream=downstream))
    piles = batch.depths and [x[rows] for x, rows in zip(batch.depths, kept, strict=True)]
    revised, passed = classify_hairpins(clade, hairpins, search.window, piles)
    last_base, arms = np.array([0, 1, 0, 1]), candidates["arms"].copy()
    for row in np.flatnonzero(passed):
        arms[row] = kept[row][revised["arms"][row] - last_base] + last_base
    passed &= (np.diff(arms)[:, ::2] == np.diff(revised["arms"])[:, ::2]).all(axis=1)
    # The best structure may pair a known guide with something else. Its gene is still there.
    overruled = recognised(candidates) & ~(passed & recognised(revised))
    candidates[OF_THE_FOLD] = revised[OF_THE_FOLD]
    revised["arms"] = arms
    for column in "arms", *OF_THE_ARMS:
        candidates[column][~overruled] = revised[column][~overruled]
    passed |= overruled
    for k, (sequence, upstream, downstream) in enumerate(batch.excerpts):
        if len(kept[k]) < len(sequence):
            hairpins[k] = Hairpin(sequence, "", 0.0, upstream, downstream)
    return Calls(candidates[passed], list(compress(hairpins, passed)))


def fold_whole(_: Model, hairpin: Hairpin) -> Hairpin:
    return fold(hairpin.sequence, hairpin.upstream, hairpin.downstream)


def classify_hairpins(
    model: CladeModel,
    hairpins: Sequence[Hairpin],
    window: int,
    piles: Sequence[np.ndarray] | None = None,
) -> tuple[Candidates, NDArray[np.bool_]]:
    """A candidate for each, as yet without a place, and which of them pass as hairpins."""
    stems, spans = stems_of(hairpins)
    columns = lay_out(stems, column_count(window), model.geometry.flank)
    if predict := model.classifier.stem_predictor:
        prediction = predict(columns.tokens)
    else:  # the gate places the arms for a classifier that was never shown any
        prediction = predict_stems([model.gate], columns.tokens)
        prediction = replace(prediction, logits=model.classifier.logits(hairpins))
    by_base = np.zeros(len(stems.codes), np.float32) if piles else None
    for (start, end), pile in zip(spans, piles or (), strict=False):
        assert by_base is not None
        by_base[start:end] = pile
    candidates, arms = place_arms(model, stems.codes, columns, prediction, spans, by_base)
    candidates["arms"] = np.where(arms < 0, 0, arms - spans[:, :1])
    candidates["stability"] = [-x.mfe / len(x.sequence) for x in hairpins]
    stable = np.array([x.mfe <= model.geometry.max_mfe for x in hairpins], bool)
    return candidates, stable & (stems.sizes >= model.geometry.min_pairs) & (arms[:, 0] >= 0)
