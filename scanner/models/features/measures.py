"""What the features of Ng and Mishra (2007) measure on one folded sequence."""

from typing import NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from scanner.folding import Hairpin, fold_settings
from scanner.sequences import C, G, N, encode

DINUCLEOTIDES = tuple(first + second for first in "ACGU" for second in "ACGU")

# One record a hairpin. `folding` holds the fields of `Folding`, in order.
MEASURES = np.dtype(
    [
        ("length", "f8"),
        ("dinucleotides", "f8", 16),
        ("gc", "f8"),
        ("stems", "f8"),
        ("folding", "f8", 5),
    ]
)


class Folding(NamedTuple):
    """For length L and pair probabilities p."""

    dG: float  # MFE / L
    dP: float  # pairs / L
    dQ: float  # -sum(p log2 p) / L
    dD: float  # sum(p (1 - p)) / L
    dF: float  # the second Laplacian eigenvalue of the tree of loops and stems


def measure(hairpin: Hairpin, settings: RNA.md | None = None) -> np.ndarray:
    """A record of type `MEASURES`. Its cost is that of the partition function.

    Give `settings` if the hairpin was folded with others than `fold_settings`.
    """
    length = len(hairpin.sequence)
    stems = stem_tree(hairpin.structure)
    p = pair_probabilities(hairpin, settings or fold_settings())
    folding = Folding(
        dG=hairpin.mfe / length,
        dP=hairpin.structure.count("(") / length,
        dQ=-(p * np.log2(p)).sum() / length,
        dD=(p * (1 - p)).sum() / length,
        dF=connectivity(stems),
    )
    return np.array((length, *composition(hairpin.sequence), len(stems), folding), MEASURES)


def composition(sequence: str) -> tuple[NDArray[np.float64], float]:
    """The frequencies of the dinucleotides and of G+C, among the bases that are not N."""
    codes = encode(sequence)
    known = codes < N
    counts = np.bincount((4 * codes[:-1] + codes[1:])[known[:-1] & known[1:]], minlength=16)
    strong = ((codes == C) | (codes == G)).sum()
    return counts / max(counts.sum(), 1), strong / max(known.sum(), 1)


def pair_probabilities(hairpin: Hairpin, settings: RNA.md) -> NDArray[np.float64]:
    """The probability of each pair that can form."""
    compound = RNA.fold_compound(hairpin.sequence, settings, RNA.OPTION_PF)
    compound.exp_params_rescale(hairpin.mfe)  # or long, stable hairpins overflow
    compound.pf()
    matrix = np.array(compound.bpp())
    return matrix[matrix > 0]


def stem_tree(structure: str) -> list[int]:
    """The loop that each stem leaves. Loop 0 is the exterior, and stem i closes loop i + 1.

    A stem is a run of stacked pairs: any bulge or mismatch ends it.

    >>> stem_tree("((.((...))((...))))")
    [0, 1, 1]
    """
    partner = RNA.ptable(structure)
    parents: list[int] = []
    loops = [0]
    for position, symbol in enumerate(structure, 1):
        if symbol == ")":
            loops.pop()
        elif symbol == "(":
            if position == 1 or partner[position - 1] != partner[position] + 1:
                parents.append(loops[-1])
            loops.append(len(parents))
    return parents


def connectivity(parents: list[int]) -> float:
    """The second smallest eigenvalue of a tree's Laplacian, or 0 if it has no edge."""
    if not parents:
        return 0.0
    edges = np.zeros((len(parents) + 1,) * 2)
    edges[np.arange(1, len(edges)), parents] = 1
    edges += edges.T
    return float(np.linalg.eigvalsh(np.diag(edges.sum(axis=0)) - edges)[1])
