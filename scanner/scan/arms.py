"""From what the networks say of stems to their families and arms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.models.judge import CANDIDATE, recognised
from scanner.models.model import CladeModel
from scanner.models.stem.columns import Columns
from scanner.models.stem.predictions import Prediction, choose_arms
from scanner.sequences import Codes

WIDESPREAD = 16  # species
START_BONUS = 8.0  # nats for an arm that starts where its recognised family's does
GUIDE_BONUS = 6.0  # logits for the arm that a recognised family always uses


@dataclass(frozen=True)
class Appraisal:
    candidates: np.ndarray  # CANDIDATE records, as yet without a place
    arms: NDArray[np.int64]  # see `choose_arms`
    guides: NDArray[np.bool_]  # whether the 3p arm is the guide


def appraise(
    model: CladeModel, codes: Codes, columns: Columns, reading: Prediction, spans: NDArray[np.int64]
) -> Appraisal:
    """Match each stem to the families, and place its arms within its span."""
    families = model.families
    matches = families.match(codes, columns, reading.cuts)
    x = np.zeros(len(spans), CANDIDATE)
    x["gate"] = x["logit"] = reading.logits
    x["family"] = np.where(matches.profile < 0, -1, families.family[matches.profile])
    x["anchor"], x["other"] = matches.odds.T
    x["widespread"] = families.species[x["family"]] >= WIDESPREAD
    x["copies"] = x["variety"] = 1
    known = recognised(x)
    cuts = reading.cuts.copy()
    for side in range(2):
        rows = np.flatnonzero(known & (matches.starts[:, side] >= 0))
        cuts[rows, matches.starts[rows, side], 2 * side] += START_BONUS
    guides = reading.guides + GUIDE_BONUS * known * families.guide[x["family"]]
    return Appraisal(x, choose_arms(cuts, columns.positions, spans), guides > 0)
