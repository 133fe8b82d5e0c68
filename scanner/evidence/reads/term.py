"""Whether the reads on a hairpin are what Drosha and Dicer leave."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.reads.index import LONGEST_MIRNA, WORD, Reads, kind_of
from scanner.evidence.reads.piles import piles_on, sized, usual_lengths
from scanner.evidence.term import Candidates, Inputs, Odds, Term, total
from scanner.genome.spool import Genome
from scanner.parallel.executors import map_on_threads
from scanner.sequences import U

RAGGED = 4  # nt; reads that start this near an arm's 5' end are that arm's
CROWD_REACH = 1500  # nt; siRNAs and piRNAs come from loci that are longer than a hairpin
BATCH = 1000  # candidates whose reads are looked up at a time
PILE_MEASURES = (
    "depth",
    "ragged",
    "star",
    "stray",
    "long",
    "antisense",
    "length",
    "first",
    "places",
    "rivals",
    "crowd",
)


@dataclass(frozen=True)
class ReadsTerm(Term):
    """A gene is silent in these libraries, or else its reads are these; the two odds add."""

    name = heading = "reads"
    local = False
    costly = True
    vetoes = False  # a gene may be silent in these libraries
    columns: ClassVar = {
        "stacked": bool,  # whether its chunk saw a stack at an arm's 5' end
        "cuts": (np.float32, 2),  # the networks' log probability of each arm's 5' end
        "pile": [(name, np.float32) for name in PILE_MEASURES],
    }

    silent: float  # the log share of genes that have no read, kept near 0: it varies by tissue
    bias: float
    rarity: float
    depth: float
    ragged: float
    star: float
    star_cut: float
    guide_cut: float
    stray: float
    long: float
    antisense: float
    short: float
    overlong: float
    first_u: float
    places: float
    crowd: float
    junk: float  # the cost of many reads that are no miRNA's
    rescue: float  # the share of poor odds so far that expression makes up
    shortest: float  # nt: the range of a guide
    longest: float
    clean: float  # log odds from which a stack is folded, whatever else is known

    @classmethod
    def has_input(cls, inputs: Inputs) -> bool:
        return inputs.reads is not None

    def most(self, candidates: Candidates) -> Odds:
        return np.where(candidates["stacked"], np.inf, 0)

    def insists(self, odds: Odds) -> NDArray[np.bool_]:
        return odds >= self.clean

    def waits(self, candidates: Candidates) -> NDArray[np.bool_]:
        return candidates["stacked"] | (candidates["match"] >= 1)

    @classmethod
    def measure(cls, candidates: Candidates, inputs: Inputs) -> None:
        reads, genome = inputs.reads, inputs.part.genome
        assert reads
        starts, ends = candidates["start"], candidates["end"]
        inside = reads.starts.searchsorted(ends + 20) - reads.starts.searchsorted(starts - 20)
        pile = candidates["pile"]
        pile[:] = 0
        # A read with very many places marks no stack, and counts only for a known family.
        rows = np.flatnonzero((inside > 0) | (candidates["match"] >= 1))
        batches = [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]
        measured = map_on_threads(
            lambda batch: _measured(candidates[batch], reads, genome), batches, inputs.threads
        )
        for batch, measures in zip(batches, measured, strict=True):
            pile[batch] = measures
        pile["places"] /= reads.depth
        kinds = kind_of(pile["length"].astype(int), pile["first"].astype(int))
        pile["rivals"] = (reads.rivals(kinds, pile["depth"]) + 1) / reads.megabases
        around = reads.starts.searchsorted(ends + CROWD_REACH) - reads.starts.searchsorted(
            starts - CROWD_REACH
        )
        pile["crowd"] = (around - inside) / (1 + 2 * CROWD_REACH * len(reads.stacks) / reads.bases)

    measure_again = measure

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        pile = {name: candidates["pile"][name].astype(float) for name in PILE_MEASURES}
        depth, star, rows = pile["depth"], pile["star"], np.arange(len(candidates))
        guide_cut, star_cut = (
            np.maximum(candidates["cuts"][rows, side], -8.0, dtype=float)
            for side in (candidates["guide"], 1 - candidates["guide"])
        )

        def share(name: str) -> Odds:
            """How far these reads outweigh the duplex's own."""
            return np.log1p(pile[name] / (depth + star + 1))

        expressed = self.bias - self.rarity * np.log(pile["rivals"] + 0.1)
        expressed += self.depth * np.log(np.clip(depth, 1, 100)) + self.guide_cut * guide_cut
        expressed += (
            np.log1p(np.minimum(star, 10)) * self.star + (star > 0) * self.star_cut * star_cut
        )
        for name in ("ragged", "stray", "long", "antisense"):
            expressed -= getattr(self, name) * share(name)
        expressed -= self.short * np.maximum(self.shortest - pile["length"], 0)
        expressed -= self.overlong * np.maximum(pile["length"] - self.longest, 0)
        expressed += self.first_u * (pile["first"] == U) - self.crowd * np.log1p(pile["crowd"])
        expressed -= self.places * np.log(
            np.maximum(pile["places"] / np.maximum(candidates["copies"], 1), 1)
        )
        expressed += self.rescue * np.logaddexp(0, -total(earlier))
        others = pile["stray"] + pile["long"] + pile["antisense"]
        silent = self.silent - self.junk * np.log1p(np.minimum(others, 100))
        return np.logaddexp(silent, np.where(depth > 0, expressed, -np.inf))


def _measured(candidates: Candidates, reads: Reads, genome: Genome) -> np.ndarray:
    everything, antisense = piles_on(reads, genome, candidates)
    pile, measures, size = sized(everything), np.zeros_like(candidates["pile"]), len(candidates)
    five, three = candidates["arms"][:, ::2].T
    guides, stars = np.where(candidates["guide"], [three, five], [five, three])
    from_guide, from_star = (np.abs(pile["start"] - x[pile["hairpin"]]) for x in (guides, stars))
    exact = pile[from_guide == 0]
    for name, own in {
        "depth": exact,
        "star": pile[from_star <= 1],
        "ragged": pile[(from_guide > 0) & (from_guide <= RAGGED)],
        "stray": pile[np.minimum(from_guide, from_star) > RAGGED],
        "long": everything[everything["length"] > LONGEST_MIRNA],
    }.items():
        measures[name] = np.bincount(own["hairpin"], own["count"], size)
    measures["antisense"], measures["length"] = antisense, usual_lengths(exact, size)
    measures["places"][exact["hairpin"]] = exact["places"]  # the same for all of one 5' end
    measures["first"][exact["hairpin"]] = reads.reads["word"][exact["read"]] >> 2 * (WORD - 1)
    return measures
