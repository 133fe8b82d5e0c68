"""Find known hairpins, given as sequences, in a genome or among the hits of a scan."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from scanner.evaluate.matching import SHORTEST_HAIRPIN
from scanner.formats.annotations import Locus, locus_of
from scanner.genome.spool import Genome
from scanner.hits import Hit
from scanner.kernels import allocating_kernel
from scanner.kmers import words_of
from scanner.sequences import Codes, N, encode, reverse_complement

SEED = 16  # nt that must match exactly
STRIDE = 8  # nt between the seeds tried, so any exact run of 23 nt is found
MOST_MISMATCHES = 0.05  # per base; allows another strain, but few paralogues
MOST_PLACES = 50  # a hairpin with more is a transposon's; MIR395, a large true family, has 25
ENDING = 12  # nt of a seed that index a table
CHUNK = 4_000_000  # bases searched at once

Records = Sequence[tuple[str, str]]  # name and sequence


def locate_in_genome(records: Records, genome: Genome) -> list[list[Locus]]:
    """For each hairpin, the places where all of it matches best, without gaps.

    The places of a hairpin that has very many are neutral.
    """
    search = _Search(records)
    for start in range(0, genome.size, CHUNK):
        low = start - search.longest
        search.add(genome.codes(low, start + CHUNK + search.longest), low, whole=True)
    placed = []
    for (name, sequence), places in zip(records, search.best_places(), strict=True):
        loci = []
        for position, strand in places:
            record, start = genome.locate(position)
            span = genome.names[record], start, start + len(sequence)
            loci.append(Locus(*span, strand, name, neutral=len(places) > MOST_PLACES))
        placed.append(loci)
    return placed


def locate_in_hits(records: Records, hits: Sequence[Hit]) -> list[list[Locus]]:
    """For each hairpin, the hits that it matches best. The two may end in different places."""
    target = encode("N".join(hit.sequence for hit in hits))
    search = _Search(records, only=_seeds(target, STRIDE)[1])
    search.add(target, 0, whole=False)
    ends = list(accumulate(len(hit.sequence) + 1 for hit in hits))
    placed = []
    for (name, _), places in zip(records, search.best_places(), strict=True):
        loci = [locus_of(hits[bisect_right(ends, x)]) for x, _ in places]
        neutral = len(places) > MOST_PLACES
        placed.append([Locus(x.seqid, x.start, x.end, ".", name, neutral=neutral) for x in loci])
    return placed


class _Search:
    """Both strands of every hairpin, indexed by seed, and the best matches of each so far."""

    def __init__(self, records: Records, only: NDArray[np.int64] | None = None) -> None:
        """`only` are the seeds that will be looked up, if those are known."""
        lengths = np.array([len(sequence) for _, sequence in records])
        self.longest = int(lengths.max())
        # The hairpins, and then their other strands from the last to the first.
        forward = encode("".join(sequence for _, sequence in records))
        self.text = np.concatenate([forward, reverse_complement(forward)])
        self.bounds = np.cumsum([0, *lengths, *lengths[::-1]])
        positions, seeds = _seeds(self.text, 1, only)
        owners = np.searchsorted(self.bounds, positions, "right") - 1
        inside = np.flatnonzero(positions + SEED <= self.bounds[owners + 1])
        # A seed that recurs in a hairpin is kept once, or satellites would match it endlessly.
        _, first = np.unique(seeds[inside] * len(self.bounds) + owners[inside], return_index=True)
        kept = inside[first]
        self.index = seeds[kept], positions[kept], owners[kept]
        self.fewest = np.full(len(records), np.iinfo(np.int64).max)  # mismatches
        self.matches: dict[int, set[tuple[int, int, str]]] = defaultdict(set)

    def add(self, target: Codes, offset: int, whole: bool) -> None:
        sampled = _seeds(target, STRIDE)
        for hairpin, is_reverse, start, mismatches in _extend(
            target, sampled, self.text, self.bounds, self.index, self.fewest, whole
        ):
            self.matches[hairpin].add((mismatches, start + offset, "+-"[is_reverse]))

    def best_places(self) -> Iterator[list[tuple[int, str]]]:
        for hairpin, fewest in enumerate(self.fewest):
            yield sorted((x, strand) for n, x, strand in self.matches[hairpin] if n == fewest)


def _seeds(
    codes: Codes, stride: int, only: NDArray[np.int64] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every `stride`-th seed that has no N: its position, and its bases as a number.

    With `only`, most of the seeds that are none of those are left out.
    """
    seeds = words_of(codes, SEED, False)[::stride]
    kept = seeds >= 0
    if only is not None:
        endings = np.zeros(4**ENDING, bool)
        endings[only & (4**ENDING - 1)] = True
        kept &= endings.take(seeds.astype(np.uint32) & (4**ENDING - 1))
    known = np.flatnonzero(kept)
    return stride * known, seeds[known]


@allocating_kernel
def _extend(
    target: Codes,
    sampled: tuple[NDArray[np.int64], ...],
    text: Codes,
    bounds: NDArray[np.int64],
    index: tuple[NDArray[np.int64], ...],
    fewest: NDArray[np.int64],
    whole: bool,
) -> list[tuple[int, bool, int, int]]:
    """Extend each shared seed both ways, to the query's end or the target's N.

    Gives the hairpin, whether reversed, the start in the target and the mismatches of each match
    that is no worse than its hairpin's best so far, and keeps those bests in `fewest`.
    """
    seeds, positions, owners = index
    matches = []
    for at, seed in zip(sampled[0], sampled[1]):  # noqa: B905 (Numba has no `strict`)
        entry = np.searchsorted(seeds, seed)
        while entry < len(seeds) and seeds[entry] == seed:
            query, shift = owners[entry], at - positions[entry]
            low, high = bounds[query], bounds[query + 1]
            hairpin = min(query, len(bounds) - 2 - query)
            start = end = positions[entry]
            entry += 1
            allowed = min(fewest[hairpin], int(MOST_MISMATCHES * (high - low)))
            wrong = 0
            while start > low and start + shift > 0 and wrong <= allowed:
                if target[start + shift - 1] == N:
                    break
                start -= 1
                wrong += text[start] != target[start + shift]
            while end < high and end + shift < len(target) and wrong <= allowed:
                if target[end + shift] == N:
                    break
                wrong += text[end] != target[end + shift]
                end += 1
            enough = end - start >= (high - low if whole else SHORTEST_HAIRPIN)
            if enough and wrong <= min(allowed, MOST_MISMATCHES * (end - start)):
                fewest[hairpin] = wrong
                matches.append((hairpin, query != hairpin, start + shift, wrong))
    return matches
