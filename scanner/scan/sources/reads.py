"""Candidates from reads: a clean stack, and then its stem."""

import numpy as np

from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.scan.chunks import Strand
from scanner.scan.pairing.stars import find_stars, from_duplexes

LENGTHS = (20, 24)  # nt
NEAR = 12  # nt; a clean stack has two fifths of the reads that start this near
LEAST_DUPLEX = 32  # the deeper the stack, the further below this it may score
DEEP = 5  # reads; fewer do not pay for the search of a long loop


def from_reads(model: CladeModel, strand: Strand) -> Candidates:
    stacks, search = strand.stacks, strand.search
    if stacks is None:
        return np.zeros(0, CANDIDATE)
    starts, running = stacks["start"].copy(), np.append(0, np.cumsum(stacks["depth"]))
    near = (
        running[starts.searchsorted(starts + NEAR, "right")]
        - running[starts.searchsorted(starts - NEAR)]
    )
    clean = (
        (5 * stacks["depth"] >= 2 * near)
        & (stacks["length"] >= LENGTHS[0])
        & (stacks["length"] <= LENGTHS[1])
    )
    stacks = stacks[clean & stacks["notable"] & strand.chunk.owns(starts)]
    stacks, sides = np.repeat(stacks, 2), np.arange(2 * len(stacks)) % 2
    duplexes = find_stars(strand.codes, stacks["start"], sides, search.window, search.longest)
    good = duplexes.scores >= LEAST_DUPLEX - 2 * np.log(np.minimum(stacks["depth"], 200))
    good &= (stacks["depth"] >= DEEP) | (duplexes.loops <= search.window // 2)
    return from_duplexes(model, strand, duplexes[good])
