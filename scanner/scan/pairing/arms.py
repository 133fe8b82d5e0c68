"""From what the networks say of stems to their families and arms."""

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.paralogues import describe_guides
from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates
from scanner.evidence.traits import describe_stems
from scanner.models.families import Matches
from scanner.models.model import CladeModel
from scanner.models.protocol import Prediction
from scanner.models.stem.columns import Columns
from scanner.models.stem.predictions import choose_arms
from scanner.sequences import Codes

Arms = NDArray[np.int64]  # see `choose_arms`


def place_arms(
    model: CladeModel,
    codes: Codes,
    columns: Columns,
    prediction: Prediction,
    spans: NDArray[np.int64],
    depths: np.ndarray | None = None,
) -> tuple[Candidates, Arms]:
    """A candidate for each stem, as yet without a place, and its arms within its span.

    The networks propose the arms. A known family overrules them, and stacks of reads (`depths`,
    by base of `codes`) overrule both as far as they are deep.
    """
    families, rules, geometry = model.families, model.families.rules, model.geometry
    matches = families.match(codes, columns, prediction.cuts)
    candidates = np.zeros(len(spans), CANDIDATE)
    candidates["gate"] = candidates["logit"] = prediction.logits
    candidates["family"] = family = np.where(
        matches.profile < 0, -1, families.family[matches.profile]
    )
    candidates["anchor"], candidates["other"], candidates["rest"] = matches.odds.T
    candidates["match"] = matches.strength / rules.recognised
    candidates["widespread"] = (family >= 0) & families.widespread[family]
    candidates["mobile"] = (family >= 0) & families.mobile[family]

    known = recognised(candidates) | (
        candidates["widespread"] & (matches.strength >= rules.believed)
    )
    cuts = _with_family(model, prediction.cuts, columns, matches, known)
    guides = prediction.guides + rules.guide_bonus * known * families.guide[family]
    if depths is not None:
        stacked = np.where(columns.positions >= 0, depths[columns.positions], 0)
        cuts[..., ::2] += geometry.read_bonus * np.log1p(stacked)
    arms = choose_arms(cuts, columns.positions, spans, geometry.arm_lengths, geometry.overhang_cost)
    if depths is not None:
        five, three = depths[arms[:, ::2]].T
        guides = np.where(
            five == three,
            guides,
            guides + geometry.read_bonus * np.log((three + 1) / (five + 1)),
        )
        candidates["stacked"] = five + three > 0
        at_arms = columns.positions == arms[:, None, ::2]
        candidates["cuts"] = (prediction.cuts[..., ::2] * at_arms).sum(axis=1)
    candidates["guide"] = guides > 0
    candidates["embedding"] = prediction.embeddings
    describe_guides(candidates, codes, arms)
    describe_stems(candidates, codes, columns, arms)
    return candidates, arms


def _with_family(
    model: CladeModel, cuts: np.ndarray, columns: Columns, matches: Matches, known: np.ndarray
) -> np.ndarray:
    """The cuts, with a bonus where the family's arms start and where its anchor ends."""
    families, cuts = model.families, cuts.copy()
    for side in range(2):
        rows = np.flatnonzero(known & (matches.starts[:, side] >= 0))
        starts, profiles = matches.starts[rows, side], matches.profile[rows]
        cuts[rows, starts, 2 * side] += families.rules.start_bonus
        lengths = families.length[profiles] * (families.side[profiles] == side)
        ends = columns.positions[rows, starts, side] + lengths - 1
        at_end = (columns.positions[rows, :, side] == ends[:, None]) & (lengths[:, None] > 0)
        cuts[rows, :, 2 * side + 1] += families.rules.start_bonus * at_end
    return cuts
