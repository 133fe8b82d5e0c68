"""From what the networks say of stems to their families and arms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.models.protocol import Prediction
from scanner.models.stem.columns import Columns
from scanner.models.stem.predictions import choose_arms
from scanner.sequences import Codes


@dataclass(frozen=True)
class Duplexes:
    candidates: Candidates  # as yet without a place
    arms: NDArray[np.int64]  # see `choose_arms`
    guides: NDArray[np.bool_]  # whether the 3p arm is the guide


def place_arms(
    model: CladeModel,
    codes: Codes,
    columns: Columns,
    prediction: Prediction,
    spans: NDArray[np.int64],
) -> Duplexes:
    """Match each stem to the families, and place its arms within its span."""
    families, rules = model.families, model.families.rules
    matches = families.match(codes, columns, prediction.cuts)
    candidates = np.zeros(len(spans), CANDIDATE)
    candidates["gate"] = candidates["logit"] = prediction.logits
    candidates["family"] = np.where(matches.profile < 0, -1, families.family[matches.profile])
    candidates["anchor"], candidates["other"] = matches.odds.T
    candidates["match"] = matches.strength / rules.recognised
    candidates["widespread"] = families.species[candidates["family"]] >= rules.widespread

    known = recognised(candidates)
    cuts = prediction.cuts.copy()
    for side in range(2):
        rows = np.flatnonzero(known & (matches.starts[:, side] >= 0))
        cuts[rows, matches.starts[rows, side], 2 * side] += rules.start_bonus
    guides = prediction.guides + rules.guide_bonus * known * families.guide[candidates["family"]]
    return Duplexes(candidates, choose_arms(cuts, columns.positions, spans), guides > 0)
