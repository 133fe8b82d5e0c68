"""Stems as training examples, and the changes that make many of each."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scanner.models.stem.columns import PAIRED, SYMBOLS, TOKENS, Columns
from scanner.sequences import N

MUTATION_RATE = 0.45  # of columns, at most; each example draws its own rate
BARE_SHARE = 0.15  # of examples lose flanks and some lower stem, as at the end of a sequence
SIDES_CROPPED = (0.7, 0.15, 0.15)  # of those: both, the 3' side alone, and the 5' side alone


@dataclass(frozen=True)
class Examples:
    tokens: NDArray[np.uint8]  # (examples, columns)
    weight: NDArray[np.float64]  # how often to draw each
    cuts: NDArray[np.int32]  # (examples, 4) columns, in the network's order; -1 if unknown
    guide: NDArray[np.int8]  # -1 for 5p, 1 for 3p, 0 if unknown

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, x.name)[rows] for x in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [x.name for x in fields(self)]
        return type(self)(*(np.concatenate([getattr(self, x), getattr(other, x)]) for x in names))

    @classmethod
    def of(
        cls,
        columns: Columns,
        weight: np.ndarray | float = 1.0,
        arms: NDArray[np.int64] | None = None,
        guide: NDArray[np.int8] | None = None,
    ) -> Self:
        count = len(columns.tokens)
        cuts = np.full((count, 4), -1, np.int32)
        if arms is not None:
            for cut, base in enumerate((arms - [0, 1, 0, 1]).T):
                here = (columns.positions[..., cut // 2] == base[:, None]) & (base[:, None] >= 0)
                cuts[:, cut] = np.where(here.any(axis=1), here.argmax(axis=1), -1)
        guide = np.zeros(count, np.int8) if guide is None else guide
        return cls(columns.tokens, weight * np.ones(count), cuts, guide)


def _substitutes() -> NDArray[np.uint8]:
    """For each token, twelve draws of what evolution might put there and keep the structure."""
    table = np.repeat(np.arange(TOKENS, dtype=np.uint8)[:, None], 12, axis=1)
    kinds: dict[tuple[object, ...], list[int]] = {}
    for token in range(TOKENS):
        left, right = divmod(token % PAIRED, SYMBOLS)
        bases = left < N and right < N
        pairing = left + right if bases and left + right in (3, 5) else 0
        kind = (token >= PAIRED, pairing, max(left, N - 1), max(right, N - 1))
        kinds.setdefault(kind, []).append(token)
    for tokens in kinds.values():
        table[tokens] = np.resize(tokens, 12)
    return table


_SUBSTITUTES = _substitutes()


def augment(batch: Examples, rng: np.random.Generator) -> Examples:
    """Mutate and crop. Both classes get the same, so that neither can be told by it."""
    tokens = batch.tokens
    count, columns = tokens.shape
    mutated = rng.random(tokens.shape) < MUTATION_RATE * rng.random((count, 1))
    tokens = np.where(mutated, _SUBSTITUTES[tokens, rng.integers(12, size=tokens.shape)], tokens)
    stem_end = columns - (tokens >= PAIRED)[:, ::-1].argmax(axis=1)
    cropped = np.maximum(stem_end - rng.integers(-6, 13, count), 30)
    end = np.where(rng.random(count) < BARE_SHARE, cropped, columns)[:, None]
    left, right = np.divmod(tokens % PAIRED, SYMBOLS)
    kept = rng.choice(3, (count, 1), p=SIDES_CROPPED)
    outside = np.where((kept == 1) & (left < N), left, N) * SYMBOLS
    outside += np.where((kept == 2) & (right < N), right, N)
    tokens = np.where(np.arange(columns) < end, tokens, outside).astype(np.uint8)
    return Examples(tokens, batch.weight, np.where(batch.cuts < end, batch.cuts, -1), batch.guide)
