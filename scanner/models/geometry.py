"""What a precursor looks like in each kingdom: the settings of the sweep and of the fold."""

from dataclasses import dataclass

from scanner.stems import Scoring

NO_FLANK = 2  # nt: only the overhang beyond a stem


@dataclass(frozen=True)
class Geometry:
    window: int  # nt, the longest hairpin sought by default
    scoring: Scoring
    flank: int  # nt beyond the stem that the networks see
    lower_stem: int  # nt folded and reported beyond the outer end of each arm
    max_mfe: float  # kcal/mol; a hairpin that folds less well than this is dropped
    min_pairs: int  # so is one with fewer pairs in its main stem


# The scorings come from a random search for the fewest stems in the training genomes at a fixed
# recall of known precursors.
ANIMAL = Geometry(128, Scoring(20, 4, 3, 17, 16, 31, 38, 16, 200), 64, 13, -15.0, 16)
# Few plant precursors are known with their flanks, so the networks are kept from learning any.
PLANT = Geometry(400, Scoring(20, 5, 3, 17, 19, 37, 22, 24, 215), NO_FLANK, 17, -20.0, 16)
GEOMETRIES = {"animal": ANIMAL, "plant": PLANT}
