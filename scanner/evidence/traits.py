"""Plain measures of a hairpin. The networks train on mutated stems, and so half forget them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.term import Candidates, Inputs, Odds, Term
from scanner.models.stem.columns import PAIRED, SYMBOLS, Columns
from scanner.sequences import A, C, Codes, G, N, U

LOWER_STEM = 11  # columns below the duplex: one turn of the helix, which Drosha measures
# Each is scaled to lie around 0 with a spread of about 1.
TRAITS = (
    "gc",
    "loop_gc",
    "u_over_a",
    "g_over_c",
    "loop",
    "unpaired",
    "bulged",
    "wobbles",
    "lower_stem",
    "first_u",
    "guide_3p",
)


@dataclass(frozen=True)
class TraitsTerm(Term):
    name, heading = "traits", "hairpin"
    columns: ClassVar = {"traits": (np.float32, len(TRAITS))}

    gc: float
    loop_gc: float
    u_over_a: float
    g_over_c: float
    loop: float
    unpaired: float
    bulged: float
    wobbles: float
    lower_stem: float
    first_u: float
    guide_3p: float

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        return (candidates["traits"] * np.array([getattr(self, x) for x in TRAITS])).sum(axis=1)


def describe_stems(
    candidates: Candidates, codes: Codes, columns: Columns, arms: np.ndarray
) -> None:
    """Fill in `traits` and `cut_short`, given each candidate's arms in `codes`."""
    paired, (left, right) = columns.tokens >= PAIRED, np.divmod(columns.tokens % PAIRED, SYMBOLS)
    index = np.arange(columns.tokens.shape[1])
    inner, outer = (
        (columns.positions[..., 0] == at[:, None]).argmax(axis=1)[:, None]
        for at in (arms[:, 1] - 1, arms[:, 0])
    )
    loop, duplex = index < inner, (index >= inner + 2) & (index <= outer)
    lower, whole = (index > outer) & (index <= outer + LOWER_STEM), index <= outer + LOWER_STEM
    a, c, g, u = ((left == base).view(np.int8) + (right == base) for base in (A, C, G, U))

    def count(values: np.ndarray, where: np.ndarray) -> np.ndarray:
        return (values * where).sum(axis=1)

    bases, guide = a + c + g + u, candidates["guide"]
    size = np.maximum(count(bases, whole), 1)
    traits = [
        10 * (count(g + c, whole) / size - 0.46),
        6 * ((count(g + c, loop) + 2) / (count(bases, loop) + 5) - 0.4),
        12 * (count(u - a, whole) / size - 0.06),
        20 * (count(g - c, whole) / size - 0.03),
        2 * np.log(np.clip(arms[:, 2] - arms[:, 1], 4, 60) / 17),
        (count(~paired, duplex) - 3) / 1.5,
        count(bases == 1, duplex) - 1,
        (count(paired & (left + right == G + U), duplex) - 2.5) / 1.5,
        (count(paired, lower) - 7) / 2.5,
        2 * (codes[np.where(guide, arms[:, 2], arms[:, 0])] == U) - 1,
        2.0 * guide - 1,
    ]
    candidates["cut_short"] = count((left == N) | (right == N), lower) / LOWER_STEM
    candidates["traits"] = np.clip(traits, -3, 3).T
