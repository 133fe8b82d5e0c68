"""The size of each network and of each step of the recipe, by clade.

Larger networks and longer courses do no better: the known families are too few.
"""

from dataclasses import dataclass

from scanner.models.stem.network import StemNetwork
from scanner.train.stem.network import Course


@dataclass(frozen=True)
class Sizes:
    sieve: tuple[StemNetwork, Course]
    gate: tuple[StemNetwork, Course]
    member: tuple[StemNetwork, Course]
    members: int
    shuffles: int  # of all the background
    inverted: int  # made-up inverted repeats
    folded: tuple[int, int]  # positives and negatives
    sieve_passes: float  # the share of the training genomes' stems that go on to the gate
    most_slack: float  # log odds by which a small input may go further down its list
    held_out_weight: float  # of the held-out families in the fit, where an annotated genome has 1
    folds_per_mb: float  # that a scan may spend
    fold_gain: float  # see Limits; with a unit less, the benchmarks begin to lose default hits
    cutoff: float  # the default score: a true chance gives the best F1 at about half of that F1


SIZES = {
    "animal": Sizes(
        sieve=(StemNetwork(32, 4, 4), Course(6000, minings=2)),
        gate=(StemNetwork(48, 6, 2), Course(5000, minings=3)),
        member=(StemNetwork(48, 6, 1), Course(3500, minings=2)),
        members=3,
        shuffles=1,
        inverted=25_000,
        folded=(14_000, 16_000),
        sieve_passes=0.12,
        most_slack=3.0,
        held_out_weight=1.0,
        folds_per_mb=33,
        fold_gain=3.0,
        cutoff=0.4,
    ),
    "plant": Sizes(
        sieve=(StemNetwork(32, 3, 4), Course(2000, minings=2)),
        gate=(StemNetwork(48, 5, 2), Course(1500, minings=2)),
        member=(StemNetwork(48, 6, 2), Course(1300, minings=2)),
        members=2,
        shuffles=0,  # the plant genomes hold enough stems of their own
        inverted=0,  # a young plant gene is just such a repeat
        folded=(3500, 3500),
        sieve_passes=0.12,
        most_slack=1.5,
        held_out_weight=0.25,  # they are often doubtful entries, and their flanks are made up
        folds_per_mb=9,
        fold_gain=2.0,
        cutoff=0.4,
    ),
}
