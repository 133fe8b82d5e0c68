"""Tell an animal from a plant: first by composition, and then by the families that turn up."""

from collections.abc import Callable

import numpy as np

from scanner.genome.pieces import samples
from scanner.genome.spool import Genome
from scanner.models.model import CladeModel, Model

PIECES, PIECE_LENGTH = 500, 2000  # sampled for the signature, and their nt
# Composition is believed this near a training genome, if the other kingdom is this many times
# further. Yeast is as near one kingdom as the other, and bacteria are near neither.
NEAR, LEAD = 0.14, 1.25
WITNESSES = 2  # conserved families that settle the matter
BARREN = 20_000_000  # bases; so many without one such family overrule the composition


def choose_clades(
    genome: Genome, model: Model, clade: str, scanned: int, gate: Callable[[str], np.ndarray]
) -> dict[str, np.ndarray]:
    """The candidates that `gate` gives for the clade, or for both kingdoms where it is unclear."""
    if clade != "auto":
        return {clade: gate(clade)}
    distance = model.signatures.distances(samples(genome, PIECES, PIECE_LENGTH).ravel())
    nearer, further = sorted(distance, key=distance.__getitem__)
    clear = distance[nearer] < min(NEAR, distance[further] / LEAD)
    first = {nearer: gate(nearer)}
    found = _conserved_families(model.of(nearer), first[nearer])
    if found >= WITNESSES or (clear and (found or scanned < BARREN)):
        return first
    second = {further: gate(further)}
    if _conserved_families(model.of(further), second[further]) >= WITNESSES:
        return second
    return dict(sorted((first | second).items()))


def _conserved_families(model: CladeModel, candidates: np.ndarray) -> int:
    beyond_doubt = candidates["family"][candidates["match"] >= 1.5]
    return len({model.families.names[k] for k in beyond_doubt} & set(model.families.conserved))
