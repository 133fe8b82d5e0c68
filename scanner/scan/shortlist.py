"""Choose the candidates that are worth a fold, by all that is known before it."""

import numpy as np

from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Candidates, Inputs, Odds
from scanner.loci import overlapping
from scanner.models.model import CladeModel, Limits


def distinct(model: CladeModel, candidates: Candidates) -> Candidates:
    """In order of start, without those that plainly lose their locus to another."""
    candidates = candidates[np.argsort(candidates["start"], kind="stable")]
    starts, ends, reverse = candidates["start"], candidates["end"], candidates["reverse"]
    odds = Scorer(model.screen).odds(candidates)
    a, b = overlapping(candidates)
    # Equal odds go to the first on its own strand, so that a mirrored genome chooses alike.
    onset, finish = np.where(reverse, [-ends, -starts], [starts, ends])
    places = np.argsort(np.lexsort((finish, onset, -odds)))
    beats = np.where(
        reverse[a] == reverse[b],
        places[a] < places[b],
        (odds[a] > odds[b] + model.limits.strand_margin) & ~recognised(candidates)[b],
    )
    return np.delete(candidates, b[beats])


def promising(candidates: Candidates, inputs: Inputs) -> Candidates:
    limits, odds = inputs.model.limits, Scorer(inputs.model.screen).odds(candidates, inputs)
    return candidates[odds - fold_cost(candidates, limits) >= limits.fold]


def fold_cost(candidates: Candidates, limits: Limits) -> Odds:
    """As log odds: a fold's time goes with the squared length, so a long hairpin needs more."""
    lengths = candidates["end"] - candidates["start"]
    return 2 * np.log(np.maximum(lengths / limits.ordinary_length, 1))
