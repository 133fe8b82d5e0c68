"""Genes come in families, known or not: a seed that a likely gene has is worth more."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.term import Candidates, Inputs, Odds, Term, chance_of, total
from scanner.kmers import words_of
from scanner.models.anchors import SEED
from scanner.sequences import Codes

SKETCH_WORD, SKETCH_BITS = 5, 256
LIKELY = 0.1  # a lesser chance, once squared, adds too little to be worth the search


@dataclass(frozen=True)
class ParalogueTerm(Term):
    """The two must differ outside the guide, or every repeat would vouch for its own copies."""

    name, heading = "paralogue", "family"
    local = False
    columns: ClassVar = {
        "seed": np.int32,  # with the guide's side
        "sketch": (np.uint64, SKETCH_BITS // 64),  # the words of the star and of the loop beside it
    }

    ratio: float  # the odds ratio for a seed that is surely a gene's
    crowded: (
        float  # seeds of likely genes that halve it: the more there are, the more match by chance
    )
    known: float  # the share of the family term that has said the same already
    alike: float  # a greater share of words in common marks a copy

    def most(self, candidates: Candidates) -> float:
        return 0.0  # it would keep a great many candidates for the few that it could save

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        chance, best = chance_of(total(earlier)), np.zeros(len(candidates))
        seeds, sketches = candidates["seed"], candidates["sketch"]
        likely = np.flatnonzero(chance > LIKELY)
        # Copies of one gene speak as one, which keeps the work linear in a file of many strains.
        likely = likely[np.argsort(-chance[likely], kind="stable")]
        keys = np.column_stack([seeds[likely].astype(np.uint64), sketches[likely]])
        order = np.argsort(seeds, kind="stable")
        in_order = seeds[order]
        for gene in likely[np.unique(keys, axis=0, return_index=True)[1]]:
            rows = order[slice(*in_order.searchsorted([seeds[gene], seeds[gene] + 1]))]
            common = np.bitwise_count(sketches[rows] & sketches[gene]).sum(axis=1)
            apart = np.abs(candidates["start"][rows] - candidates["start"][gene]) > 40
            rows = rows[apart & (common <= self.alike * np.bitwise_count(sketches[gene]).sum())]
            best[rows] = np.maximum(best[rows], chance[gene])
        said = np.exp(-self.known * np.maximum(earlier["family"], 0))
        ratio = max(self.ratio, 0) / (1 + len(np.unique(seeds[chance > 0.5])) / self.crowded)
        return np.log1p(ratio * best**2 * said)


def describe_guides(candidates: Candidates, codes: Codes, arms: np.ndarray) -> None:
    """Fill in the term's columns, given each candidate's arms in `codes`."""
    guide = candidates["guide"].astype(int)

    def words(starts: np.ndarray, length: int, k: int) -> np.ndarray:
        places = np.maximum(starts, 0)[:, None] + np.arange(length)
        pieces = (codes.take(places, mode="clip") & 3) * (places < len(codes))
        found = np.pad(words_of(pieces.ravel(), k, False), (0, k - 1))[: pieces.size]
        return found.reshape(-1, length)[:, : length - k + 1]

    size = SEED[1] - SEED[0]
    seeds = words(np.where(guide, arms[:, 2], arms[:, 0]) + SEED[0], size, size)[:, 0]
    candidates["seed"] = 2 * seeds + guide
    others = words(np.where(guide, arms[:, 0], arms[:, 2] - 12), 34, SKETCH_WORD)
    bits = np.zeros((len(candidates), SKETCH_BITS), bool)
    np.put_along_axis(bits, (others * 40503 >> 6) % SKETCH_BITS, True, axis=1)
    candidates["sketch"] = np.packbits(bits, axis=1).view(np.uint64)
