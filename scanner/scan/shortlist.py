"""Choose the candidates that are worth a fold, by all that is known before it."""

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Candidates, Inputs, Odds, total
from scanner.loci import overlapping, unbeaten
from scanner.models.model import Limits

HOPE = 0.3  # log odds that a candidate may yet gain when its rivals' copies are counted


def distinct(candidates: Candidates, inputs: Inputs) -> Candidates:
    """Without those that plainly lose their locus to another."""
    starts, ends, reverse = candidates["start"], candidates["end"], candidates["reverse"]
    odds = Scorer(inputs.model.screen).odds(candidates, inputs) - fold_cost(
        candidates, inputs.model.limits
    )
    a, b = overlapping(candidates)
    # Equal odds go to the first on its own strand, so that a mirrored genome chooses alike.
    onset, finish = np.where(reverse, [-ends, -starts], [starts, ends])
    places = np.argsort(np.lexsort((finish, onset, -odds)))
    family, known = candidates["family"], recognised(candidates)
    beats = np.where(
        reverse[a] == reverse[b],
        ~known[b] | (family[a] == family[b]),
        ~known[b] & (odds[a] > odds[b] + inputs.model.limits.strand_margin),
    )
    return candidates[unbeaten(places, a[beats], b[beats])]


def promising(candidates: Candidates, inputs: Inputs) -> Candidates:
    model = inputs.model
    return candidates[worth_folding(candidates, inputs, Scorer(model.screen), model.limits.fold)]


def hopeful(candidates: Candidates, inputs: Inputs) -> Candidates:
    """Those that could be promising once a costly term has measured them."""
    scorer = Scorer(inputs.model.screen)
    kept = worth_folding(candidates, inputs, scorer, inputs.model.limits.fold - HOPE)
    for term in scorer.terms:
        if term.has_input(inputs):
            kept |= term.waits(candidates)
    return candidates[kept]


def worth_folding(
    candidates: Candidates, inputs: Inputs, scorer: Scorer, least: float
) -> NDArray[np.bool_]:
    """Which reach the `least` log odds, or have evidence that insists."""
    odds = scorer.by_term(candidates, inputs)
    for term in scorer.terms:
        if term.name in odds and not term.vetoes:
            odds[term.name] = np.maximum(odds[term.name], 0)
    worth = total(odds) - fold_cost(candidates, inputs.model.limits) >= least
    for term in scorer.terms:
        if term.name in odds:
            worth |= term.insists(odds[term.name])
    return worth


def fold_cost(candidates: Candidates, limits: Limits) -> Odds:
    """As log odds: a fold's time goes with the squared length, so a long hairpin needs more."""
    lengths = candidates["end"] - candidates["start"]
    return 2 * np.log(np.maximum(lengths / limits.ordinary_length, 1))
