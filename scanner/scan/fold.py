"""The fold and the classifier: the costly stages, for the few candidates that are left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scanner.folding import Hairpin, fold
from scanner.genome.spool import Genome
from scanner.models.model import CladeModel, Model
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import predict_stems
from scanner.scan.arms import Duplexes, place_arms
from scanner.scan.chunks import Search
from scanner.sequences import Codes, decode, reverse_complement
from scanner.stems import stems_of

FLANK = 40  # nt handed to the classifier on each side
BATCH = 32  # candidates in a unit of work

Excerpt = tuple[str, str, str]  # a hairpin, and its upstream and downstream flanks


@dataclass(frozen=True, slots=True)
class Call:
    """A classified hairpin."""

    hairpin: Hairpin
    arms: tuple[int, ...]  # in its sequence: the 5p arm's start and end, then the 3p arm's
    guide_is_3p: bool


@dataclass(frozen=True)
class Calls:
    candidates: np.ndarray
    calls: list[Call]


def excerpt(codes: Codes, start: int, end: int) -> Excerpt:
    upstream = decode(codes[max(start - FLANK, 0) : start]).rpartition("N")[2]
    return decode(codes[start:end]), upstream, decode(codes[end : end + FLANK]).partition("N")[0]


def batches(genome: Genome, candidates: np.ndarray) -> Iterator[tuple[np.ndarray, list[Excerpt]]]:
    """Candidates with their sequences. Identical ones have the same logit, and so share a batch."""
    candidates = candidates[np.argsort(candidates["gate"], kind="stable")]
    for first in range(0, len(candidates), BATCH):
        excerpts = []
        for start, end, reverse in candidates[first : first + BATCH][
            ["start", "end", "reverse"]
        ].tolist():
            codes = genome.codes(start - FLANK, end + FLANK)
            codes = reverse_complement(codes) if reverse else codes
            excerpts.append(excerpt(codes, FLANK, len(codes) - FLANK))
        yield candidates[first : first + BATCH], excerpts


def classify_batch(model: Model, task: tuple[Search, np.ndarray, list[Excerpt]]) -> Calls:
    """Fold the candidates, drop those that are no hairpins, and classify the rest."""
    search, candidates, excerpts = task
    clade, folded = model.of(search.clade), cache(fold)
    hairpins = [replace(folded(own), upstream=up, downstream=down) for own, up, down in excerpts]
    found, passed = classify_hairpins(clade, hairpins, search.window)
    candidates = candidates.copy()
    for measure in ("logit", "family", "anchor", "other", "match", "widespread", "stability"):
        candidates[measure] = found.candidates[measure]
    calls = [
        Call(hairpins[k], tuple(found.arms[k].tolist()), bool(found.guides[k]))
        for k in np.flatnonzero(passed)
    ]
    return Calls(candidates[passed], calls)


def classify_hairpins(
    model: CladeModel, hairpins: Sequence[Hairpin], window: int
) -> tuple[Duplexes, np.ndarray]:
    """The duplexes, with arms counted from each hairpin's start, and which pass as hairpins."""
    stems, spans = stems_of(hairpins)
    columns = lay_out(stems, column_count(window), model.geometry.flank)
    if predict := model.classifier.stem_predictor:
        prediction = predict(columns.tokens)
    else:  # the gate places the arms for a classifier that was never shown any
        prediction = predict_stems([model.gate], columns.tokens)
        prediction = replace(prediction, logits=model.classifier.logits(hairpins))
    found = place_arms(model, stems.codes, columns, prediction, spans)
    found.candidates["stability"] = [-x.mfe / len(x.sequence) for x in hairpins]
    stable = np.array([x.mfe <= model.geometry.max_mfe for x in hairpins], bool)
    passed = stable & (stems.sizes >= model.geometry.min_pairs) & (found.arms[:, 0] >= 0)
    return replace(found, arms=found.arms - spans[:, :1]), passed
