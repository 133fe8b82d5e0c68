"""Copy number: how often a hairpin's words occur in the whole input, relative to its depth.

Most false hairpins are old repeats whose copies have drifted apart, and only short words still
join them. So words are as short as the input's size allows, and chance is taken off their counts.
Only the candidates' words are counted: the counts are exact, and their memory is bounded.
"""

import numpy as np
from numpy.typing import NDArray

from scanner.genome.pieces import cut, samples
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.kernels import kernel
from scanner.kmers import WordSet, words_of
from scanner.models.model import CopyRules
from scanner.parallel.executors import map_on_threads
from scanner.sequences import Codes, N, reverse_complement

SHORTEST_WORD = 14  # nt
CHANCE_COUNT = 0.8  # a word occurs at most this often by chance, in even sequence
WORDS = 20  # counted for each hairpin, evenly spaced
BLOCK = 500_000  # candidates to a pass over the input: about 2 Gb of genome, in 0.7 GB of memory
PIECE = 1 << 17  # bases counted at a time
ORDER = 4  # of the Markov chain that says what chance is
SAMPLES, SAMPLE_LENGTH = 1000, 500  # pieces of the input that fit the chain, and their nt
PROBE_LENGTH = 60  # nt from the middle of each piece, which measure the depth


def count_copies(genome: Genome, candidates: np.ndarray, rules: CopyRules, threads: int) -> None:
    """Fill in the candidates' `copies` and `excess`."""
    for first in range(0, len(candidates), BLOCK):
        _count_block(genome, candidates[first : first + BLOCK], rules, threads)


def _count_block(genome: Genome, candidates: np.ndarray, rules: CopyRules, threads: int) -> None:
    k = max(SHORTEST_WORD, int(np.ceil(np.log2(2 * genome.bases / CHANCE_COUNT) / 2)))
    pieces = samples(genome, SAMPLES, SAMPLE_LENGTH)
    own = np.empty((len(candidates), WORDS), np.int64)
    for row, (start, end) in enumerate(candidates[["start", "end"]].tolist()):
        own[row] = _spaced_words(genome.codes(start, end), k)
    probes = [_probe(piece, k) for piece in pieces]
    words = np.concatenate([own, probes])
    counts: np.ndarray = _count(genome, WordSet(words.ravel(), k), threads).reshape(words.shape)
    chance = 2 * genome.bases * _frequencies(words, k, _chain(pieces.ravel()))
    depth = _depth((counts - chance)[len(own) :], words[len(own) :] >= 0, rules.depth_quantile)
    counts, chance = counts[: len(own)] / depth, chance[: len(own)] / depth
    candidates["copies"] = np.maximum(np.median(counts - chance, axis=1), 1)
    # Sorted, so that the sum is the same for either strand to the last bit.
    excess = np.sort(np.log(np.maximum(counts, 1) / (1 + chance)))
    # A few whole copies are paralogues or haplotigs. A repeat's words have very uneven counts.
    whole = np.clip(
        np.quantile(counts - chance, rules.whole_quantile, axis=1), 1, rules.free_copies
    )
    candidates["excess"] = np.maximum(excess.mean(axis=1) - np.log(whole), 0)


@kernel
def _spaced_words(codes: Codes, k: int) -> NDArray[np.int64]:
    """The same words from either strand."""
    words, chosen = words_of(codes, k), np.full(WORDS, -1)
    for number in range(WORDS // 2 if len(words) else 0):
        place = number * (len(words) - 1) // (WORDS - 1)
        chosen[number], chosen[-1 - number] = words[place], words[-1 - place]
    return chosen


def _probe(piece: Codes, k: int) -> NDArray[np.int64]:
    known = np.flatnonzero(piece < N)
    trim = max(len(known) - PROBE_LENGTH, 0) // 2
    return _spaced_words(piece[known[trim : len(known) - trim]], k)


def _count(genome: Genome, wanted: WordSet, threads: int) -> NDArray[np.int64]:
    counts = np.zeros(len(wanted), np.int64)

    def occurrences(span: Span) -> NDArray[np.int32]:
        return wanted.find(genome.codes(span[0], span[1] + wanted.k - 1))[1]

    for slots in map_on_threads(occurrences, cut([(0, genome.size)], PIECE), threads):
        np.add.at(counts, slots, 1)
    return counts[wanted.slots]


def _chain(codes: Codes) -> NDArray[np.float64]:
    """The frequencies of words of ORDER + 1 bases, on both strands."""
    counts = np.ones(4 ** (ORDER + 1))
    for strand in (codes, reverse_complement(codes)):
        windows = [strand[x : len(strand) - ORDER + x].astype(np.int16) for x in range(ORDER + 1)]
        words = np.bitwise_or.reduce([x << 2 * (ORDER - k) for k, x in enumerate(windows)])
        known = np.bitwise_or.reduce(windows) < N
        counts = counts + np.bincount(words[known], minlength=len(counts))
    return counts.reshape(-1, 4) / counts.sum()


@kernel
def _frequencies(
    words: NDArray[np.int64], k: int, chain: NDArray[np.float64]
) -> NDArray[np.float64]:
    frequencies = np.ones(words.shape)
    for index, word in np.ndenumerate(words):
        for shift in range(k - ORDER):
            row = chain[word >> 2 * shift + 2 & 4**ORDER - 1]
            total = 1.0 if shift == k - ORDER - 1 else row[0] + row[1] + row[2] + row[3]
            frequencies[index] *= row[word >> 2 * shift & 3] / total
    return frequencies


def _depth(counts: NDArray[np.float64], known: NDArray[np.bool_], quantile: float) -> float:
    """Above a probe's median, to pass over the words that a strain's own mutations break."""
    whole = counts[known.all(axis=1)]
    if not len(whole):
        return 1.0
    return max(1.0, round(np.quantile(np.quantile(whole, 0.6, axis=1), quantile)))
