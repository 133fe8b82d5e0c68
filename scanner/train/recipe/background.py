"""Sequence without miRNAs, and the stems in it that look most like them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.kmers import WordSet, words_of
from scanner.models.geometry import Geometry
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.inference import run_network
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import Codes, N, encode, positions_in, reverse_complement
from scanner.stems import Stems
from scanner.train.recipe.precursors import Precursor

K = 18  # nt of a known arm that give it away
EASY = 50  # one stem in this many is kept whatever its score
PIECE = 2_000_000  # bases swept at a time
REPEAT_COPIES = 30  # a known arm with more copies than this is a transposon, and stays
DRIFT = (0.02, 0.25)  # substitutions per base between the copies of an inverted repeat
INDELS = 0.08  # insertions, and as many deletions, per substitution
_CHANGES = (2, 2, 1, 3)  # XOR with 2 is a transition, which half of all substitutions are
SHUFFLE_WORD, SHUFFLE_SPAN = 5, 120  # nt; a shuffle keeps short words and local composition


def known_arms(
    codes: Codes, precursors: Sequence[Precursor], most: int = REPEAT_COPIES
) -> NDArray[np.int32]:
    """Where the sequence carries a known arm, on either strand."""
    arms = "N".join(x.hairpin[start:end] for x in precursors for start, end in x.arms)
    words = WordSet(words_of(encode(arms), K), K)
    positions, slots = words.find(codes)
    return positions[np.bincount(slots)[slots] <= most]


def without(codes: Codes, positions: NDArray[np.int32]) -> Codes:
    """A copy with N over the words at these positions, so that no stem can hold them."""
    masked = codes.copy()
    masked[(positions[:, None] + np.arange(K)).ravel()] = N
    return masked


def pieces(codes: Codes) -> Iterator[Codes]:
    """Both strands, a piece at a time."""
    for start in range(0, len(codes), PIECE):
        yield codes[start : start + PIECE]
        yield reverse_complement(codes[start : start + PIECE])


def shuffled(codes: Codes, rng: np.random.Generator) -> Codes:
    """New sequence with new chance hairpins. Real genomes hold too few to train on."""
    codes = codes[codes != N][rng.integers(SHUFFLE_WORD) :]
    spans = codes[: len(codes) // SHUFFLE_SPAN * SHUFFLE_SPAN]
    order = rng.permutation(SHUFFLE_SPAN // SHUFFLE_WORD)
    return spans.reshape(-1, len(order), SHUFFLE_WORD)[:, order].ravel()


def inverted_repeats(codes: Codes, count: int, window: int, rng: np.random.Generator) -> Codes:
    """Real sequence with inverted copies that have drifted, as those that transposons leave.

    They fold as well as a miRNA, so they teach that a good stem is not enough.
    """
    codes = codes[codes != N]
    parts = [codes[:0]]
    for start in rng.integers(len(codes) - 3 * window, size=count):
        piece = codes[start : start + 3 * window]
        arm, loop = rng.integers(22, window // 2), int(np.exp(rng.uniform(1, np.log(window / 2))))
        copy = reverse_complement(piece[window // 2 : window // 2 + arm])
        drift = rng.uniform(*DRIFT)
        change = np.where(rng.random(arm) < drift, rng.choice(_CHANGES, arm), 0).astype(np.uint8)
        indels = rng.choice(3, arm, p=[drift * INDELS, 1 - 2 * drift * INDELS, drift * INDELS])
        end = window // 2 + arm + loop
        parts += [piece[:end], np.repeat(copy ^ change, indels), piece[end : end + window // 2]]
    return np.concatenate(parts)


def mine(
    sequences: Iterable[Codes], shape: Geometry, sieve: Tensors | None = None, floor: float = 0.0
) -> Stems:
    """The stems that `sieve` scores above `floor`, or all, each in a short excerpt of its own."""
    reach = shape.window // 2 + min(shape.flank + shape.lower_stem, 40)
    excerpts, chains, sizes, length = [], [], [], 0
    for codes in sequences:
        stems = sweep(codes, shape.window, shape.scoring)
        if sieve is not None:
            tokens = lay_out(stems, column_count(shape.window), shape.flank).tokens
            hard = run_network(sieve, tokens, logit_only=True)[:, 0] > floor
            stems = stems[hard | (np.arange(len(stems)) % EASY == 0)]
        starts = stems.outer.sum(axis=1) // 2 - reach
        excerpt = np.pad(codes, reach + 1, constant_values=N)[
            starts[:, None] + np.arange(reach + 1, 3 * reach + 2)
        ]
        excerpt[:, -1] = N
        shifts = length + np.arange(len(stems)) * excerpt.shape[1] - starts
        rows = positions_in(stems.first, stems.last + 1)[1]
        chains.append(stems.pairs[rows] + np.repeat(shifts, stems.sizes)[:, None].astype(np.int32))
        excerpts.append(excerpt.ravel())
        sizes.append(stems.sizes)
        length += excerpt.size
    ends = np.cumsum(np.concatenate(sizes))
    return Stems(
        np.concatenate(excerpts), np.concatenate(chains), ends - np.concatenate(sizes), ends - 1
    )
