"""Unbranched stems: what the sweep finds, and what the networks read of a folded structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.sequences import Codes, encode

# What an unpaired base costs a stem, in pairs. They decide where a branched structure's stem ends.
BULGE_COST = 0.35
MISMATCH_COST = 0.1


class Scoring(NamedTuple):
    """How the sweep scores a stem. Costs are positive."""

    pair: int  # a Watson-Crick pair
    stacking: int  # added for each kcal/mol by which the pair's stack beats the mean stack
    wobble: int  # a G-U pair
    opening: int  # once for each bulge or inner loop
    mismatch: int  # two unpaired bases that face each other
    bulge: int  # an unpaired base that faces none
    loop: int  # each doubling of the terminal loop beyond `free_loop`
    free_loop: int  # nt
    threshold: int  # the least score of a stem


@dataclass(frozen=True)
class Stems:
    """Stems on one strand of `codes`. Stem k's pairs are `pairs[first[k]:last[k] + 1]`."""

    codes: Codes
    pairs: NDArray[np.int32]  # (5' base, 3' base), from the outside inwards
    first: NDArray[np.int64]
    last: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.codes, self.pairs, self.first[rows], self.last[rows])

    @property
    def outer(self) -> NDArray[np.int32]:
        return self.pairs[self.first]

    @property
    def apex(self) -> NDArray[np.int32]:
        """The middle of each terminal loop."""
        return self.pairs[self.last].sum(axis=1, dtype=np.int32) // 2

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of pairs in each."""
        return self.last - self.first + 1


def main_stem(structure: str) -> list[tuple[int, int]]:
    """The best chain of nested pairs in a dot-bracket structure, from the outside inwards.

    >>> main_stem("(((...))).((.((...))))")
    [(10, 21), (11, 20), (13, 19), (14, 18)]
    """
    Chain = tuple[float, list[tuple[int, int]]]
    best: Chain = (0.0, [])
    opened: list[tuple[int, list[Chain]]] = [(-1, [])]
    for j, symbol in enumerate(structure):
        if symbol == "(":
            opened.append((j, []))
        elif symbol == ")":
            i, branches = opened.pop()
            chain: Chain = (1.0, [(i, j)])
            for worth, pairs in branches:
                a, b = pairs[0][0] - i - 1, j - pairs[0][1] - 1
                worth += 1 - BULGE_COST * abs(a - b) - MISMATCH_COST * min(a, b)
                if worth > chain[0]:
                    chain = (worth, [(i, j), *pairs])
            opened[-1][1].append(chain)
            if chain[0] > best[0]:
                best = chain
    return best[1]


def stems_of(hairpins: Sequence[Hairpin]) -> tuple[Stems, NDArray[np.int64]]:
    """The main stem of each hairpin, and each one's span in the stems' codes.

    A hairpin without pairs gets one at its middle, so that every record has a row.
    """
    contexts = [f"{x.upstream}{x.sequence}{x.downstream}NN" for x in hairpins]
    starts = np.cumsum([0, *map(len, contexts)])[:-1] + [len(x.upstream) for x in hairpins]
    spans = np.stack([starts, starts + [len(x.sequence) for x in hairpins]], 1).astype(np.int64)
    chains = [
        main_stem(x.structure) or [(len(x.sequence) // 2, len(x.sequence) // 2 + 1)]
        for x in hairpins
    ]
    sizes = np.array([len(chain) for chain in chains], np.int64)
    pairs = np.array([pair for chain in chains for pair in chain], np.int32).reshape(-1, 2)
    pairs += np.repeat(spans[:, :1], sizes, axis=0).astype(np.int32)
    ends = np.cumsum(sizes)
    return Stems(encode("".join(contexts)), pairs, ends - sizes, ends - 1), spans
