"""Fold in two rounds, of which a scan at the default cut-off needs only the first.

The first round folds what could reach that cut-off, and the rest stand in unfolded. Its hits above
the cut-off are final. The second folds the rest, and scores all other calls, below that cut-off.
"""

from dataclasses import replace

import numpy as np

from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Candidates
from scanner.hits import SCORE_DECIMALS
from scanner.scan.fold import OF_THE_FOLD, Calls
from scanner.scan.ranking import Scored, log_odds, score
from scanner.scan.shortlist import worth_folding
from scanner.scan.stages import Stages

RIDGE = 30.0  # of the stand-ins' regression; 10 and 100 give the same accuracy


def in_rounds(
    listed: Candidates,
    stages: Stages,
    kingdom: str,
    border: float,
    min_score: float,
) -> list[Scored]:
    """The calls that reach `min_score`, and perhaps others. The first round ends at `border`."""
    inputs, classify = stages.inputs, stages.classify
    model, gain = inputs.model, inputs.model.limits.fold_gain
    unfolded = listed.copy()
    unfolded["unfolded"] = True
    first = np.ones(len(listed), bool)
    if gain is not None:
        gain += model.limits.reads_gain if inputs.reads else 0
        scorer = Scorer(model.weights, model.screen)
        first = worth_folding(unfolded, inputs, scorer, log_odds(border) - gain)
    calls = classify(listed[first])
    if first.all():
        return score(calls, stages, kingdom, min_score)
    others = _stand_ins(unfolded[~first], listed[first], calls)
    sure = score(calls, stages, kingdom, border, others)
    if min_score >= border:
        return sure
    ceiling = log_odds(border - 0.6 * 10**-SCORE_DECIMALS)  # which is rounded down
    taken = {(x.start, x.end, x.reverse) for x in sure}
    rest = score(Calls.joined([calls, classify(listed[~first])]), stages, kingdom, min_score)
    return sure + [_at_most(x, ceiling) for x in rest if (x.start, x.end, x.reverse) not in taken]


def _stand_ins(others: Candidates, before: Candidates, calls: Calls) -> Candidates:
    """The others, with what a fold would measure as predicted from the gate's view of them.

    Terms that learn from all of a genome's candidates would be biased by the likely ones alone.
    """
    if len(calls.candidates):
        before = before[calls.rows_in(before)]
        known, wanted = (
            np.column_stack([x["gate"], x["traits"], x["embedding"]]) for x in (before, others)
        )
        known, wanted = ((x - known.mean(0)) / (known.std(0) + 0.01) for x in (known, wanted))
        solution = np.linalg.solve(known.T @ known + RIDGE * np.eye(known.shape[1]), known.T)
        for column in OF_THE_FOLD:
            values = calls.candidates[column].astype(float)
            others[column] = values.mean(0) + wanted @ (solution @ values)
    return others


def _at_most(call: Scored, odds: float) -> Scored:
    if call.odds <= odds:
        return call
    odds -= 1e-4 / (1 + call.odds - odds)  # too little to show, but it keeps their order
    terms = call.terms | {"hairpin": call.terms["hairpin"] + odds - call.odds}
    return replace(call, odds=odds, terms=terms)
