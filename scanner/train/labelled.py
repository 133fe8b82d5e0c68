"""Hairpins with their labels, and a split that keeps relatives on one side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scanner.errors import DataError
from scanner.folding import Hairpin
from scanner.kmers import words_of
from scanner.sequences import encode

# Bases. Orthologues and paralogues keep this much of a guide, and two unrelated hairpins share
# a word this long once in five million pairs.
WORD = 18
# Of the 16 dinucleotides. A word with fewer is a simple repeat, and no sign of kinship.
MIN_DINUCLEOTIDES = 6


@dataclass(frozen=True)
class Labelled:
    """`labels` is True for a miRNA."""

    hairpins: Sequence[Hairpin]
    labels: NDArray[np.bool_]

    def __post_init__(self) -> None:
        if self.labels.shape != (len(self.hairpins),) or self.labels.dtype != bool:
            raise ValueError("there must be one boolean label for each hairpin")

    def __len__(self) -> int:
        return len(self.hairpins)

    @classmethod
    def of(cls, positives: Sequence[Hairpin], negatives: Sequence[Hairpin]) -> Self:
        hairpins = [*positives, *negatives]
        return cls(hairpins, np.arange(len(hairpins)) < len(positives))

    def take(self, rows: np.ndarray) -> Self:
        """The rows picked by an array of indices or by a mask."""
        rows = np.arange(len(self))[rows]
        return type(self)([self.hairpins[row] for row in rows], self.labels[rows])


def split(data: Labelled, *, seed: int, fraction: float = 0.15) -> tuple[Labelled, Labelled]:
    """Training and validation sets, the second with about `fraction` of each class.

    Similar sequences stay together, and both sets have both classes.
    """
    groups = similarity_groups([hairpin.sequence for hairpin in data.hairpins])
    counts = np.zeros((len(data), 2), int)
    np.add.at(counts, (groups, data.labels.astype(int)), 1)
    totals = counts.sum(axis=0)
    wanted = np.maximum(1, np.round(fraction * totals))
    order = np.random.default_rng(seed).permutation(np.unique(groups))
    smallest_first = order[np.argsort(counts[order].sum(axis=1), kind="stable")]

    held = np.zeros(len(data), bool)
    taken = np.zeros(2, int)
    for group in order:
        if (taken + counts[group] <= wanted).all():
            held[group] = True
            taken += counts[group]
    # Every group of a class may be larger than the class's share.
    for group in smallest_first:
        if counts[group][taken == 0].any() and (taken + counts[group] < totals).all():
            held[group] = True
            taken += counts[group]

    for label, name in enumerate(("negative", "positive")):
        if not 0 < taken[label] < totals[label]:
            raise DataError(
                f"cannot set {name} hairpins aside for validation: there are {totals[label]}, "
                "and at least two must be unlike each other and unlike the other class"
            )
    return data.take(~held[groups]), data.take(held[groups])


def similarity_groups(sequences: Sequence[str]) -> NDArray[np.intp]:
    """Number the sequences so that any two that share a word, on either strand, are equal."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not sequences:
        return np.zeros(0, np.intp)
    words = [_words(sequence) for sequence in sequences]
    owners = np.repeat(np.arange(len(words)), [len(own) for own in words])
    _, first, inverse = np.unique(np.concatenate(words), return_index=True, return_inverse=True)
    # Whole sequences count too, for those that are too short or too simple to have a word.
    first_copy: dict[str, int] = {}
    copies = [first_copy.setdefault(sequence, row) for row, sequence in enumerate(sequences)]
    left = np.concatenate([owners, np.arange(len(words))])
    right = np.concatenate([owners[first[inverse]], copies])
    links = coo_array((np.ones(len(left), bool), (left, right)), shape=(len(words),) * 2)
    return connected_components(links, directed=False)[1].astype(np.intp)


def _words(sequence: str) -> NDArray[np.int64]:
    """The complex words with no N, each as the lesser of its two strands' numbers."""
    codes = encode(sequence)
    if len(codes) < WORD:
        return np.zeros(0, np.int64)
    words, pairs = words_of(codes, WORD, True), words_of(codes, 2, False) & 15
    windows = np.lib.stride_tricks.sliding_window_view(pairs, WORD - 1)
    seen = np.bitwise_or.reduce(1 << windows, axis=1)
    return words[(words >= 0) & (np.bitwise_count(seen) >= MIN_DINUCLEOTIDES)]
