"""What a precursor looks like in each kingdom: the settings of the sweep and of the fold."""

from collections.abc import Sequence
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
    longest: int  # nt, the longest hairpin sought around a known guide or a stack of reads
    kept_loop: int  # nt at each end of the loop that are read, in a hairpin longer than the window
    arm_lengths: Sequence[float]  # the log prior of each length of an arm, from 19 nt to 26
    overhang_cost: float  # nats for each column by which an overhang is not 2 nt
    read_bonus: float  # nats for an arm, times the log of the reads that start where it does


# The scorings come from a random search for the fewest stems in the training genomes at a fixed
# recall of known precursors.
ANIMAL = Geometry(
    window=128,
    scoring=Scoring(20, 4, 3, 17, 16, 31, 38, 16, 200),
    flank=64,
    lower_stem=13,
    max_mfe=-15.0,
    min_pairs=16,
    longest=460,
    kept_loop=8,  # half of a typical loop
    arm_lengths=(0.0,) * 8,
    overhang_cost=0.0,
    read_bonus=4.0,  # a dozen reads then overrule the networks anywhere
)
PLANT = Geometry(
    window=400,
    scoring=Scoring(20, 5, 3, 17, 19, 37, 22, 24, 215),
    flank=NO_FLANK,  # few plant precursors are known with theirs, so none is learned
    lower_stem=17,
    max_mfe=-20.0,
    min_pairs=16,
    longest=660,
    kept_loop=40,
    # Dicer-like 1 cuts 20 to 22 nt, and the longer arms in the databases are mostly siRNAs.
    arm_lengths=(-5.0, -1.5, 0.0, -1.5, -6.0, -6.0, -9.0, -9.0),
    overhang_cost=1.0,
    read_bonus=4.0,
)
GEOMETRIES = {"animal": ANIMAL, "plant": PLANT}
