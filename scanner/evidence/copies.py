"""Copy number: how often a hairpin's words occur in the whole input, relative to its depth.

Most false hairpins are old repeats whose copies have drifted apart, and only short words still
join them. So words are as short as the input's size allows, and chance is taken off their counts.
Only the candidates' words are counted: the counts are exact, and their memory is bounded.
"""

import numpy as np
from numpy.typing import NDArray

from scanner.genome.pieces import PIECE, Part
from scanner.genome.regions import Span
from scanner.kmers import WordSet, words_of
from scanner.models.model import CopyRules
from scanner.parallel.executors import map_on_threads
from scanner.sequences import Codes, N, positions_in, reverse_complement

SHORTEST_WORD = 14  # nt
CHANCE_COUNT = 0.8  # a word occurs at most this often by chance, in even sequence
WORDS = 20  # counted for each hairpin, evenly spaced
BLOCK = 600_000  # candidates to a pass over the input: over 3 Gb of genome, in 0.8 GB of memory
ORDER = 4  # of the Markov chain that says what chance is
SAMPLES, SAMPLE_LENGTH = 1000, 500  # pieces of the input that fit the chain, and their nt
PROBE_LENGTH = 60  # nt from the middle of each piece, which measure the depth
SURE_MATCH = 1.3  # of the strength that is recognised
FEWEST_FAMILIES = 5  # whose copies can tell the depth


def count_copies(part: Part, candidates: np.ndarray, rules: CopyRules, threads: int) -> None:
    """Fill in the `copies` and `excess` of candidates that are in order of start."""
    if rules.by_record:
        _count_by_record(part, candidates)
        return
    witnesses = candidates[(candidates["match"] >= SURE_MATCH) & candidates["widespread"]]
    for first in range(0, len(candidates), BLOCK):
        _count_block(part, candidates[first : first + BLOCK], witnesses, rules, threads)


def _word_size(bases: int) -> int:
    return max(SHORTEST_WORD, int(np.ceil(np.log2(2 * bases / CHANCE_COUNT) / 2)))


def _words(part: Part, candidates: np.ndarray, k: int) -> NDArray[np.int64]:
    starts, ends, words = candidates["start"], candidates["end"], [np.zeros((0, WORDS), np.int64)]
    for rows in np.split(np.arange(len(starts)), np.flatnonzero(np.diff(starts // PIECE)) + 1):
        if len(rows):
            origin = starts[rows[0]]
            codes = part.genome.codes(origin, ends[rows].max())
            words.append(_spaced_words(codes, starts[rows] - origin, ends[rows] - origin, k))
    return np.concatenate(words)


def _count_by_record(part: Part, candidates: np.ndarray) -> None:
    records, firsts = np.unique(part.records_of(candidates["start"]), return_index=True)
    for record, own in zip(records, np.split(candidates, firsts)[1:], strict=True):
        offset, length = int(part.genome.offsets[record]), int(part.genome.lengths[record])
        k = _word_size(length)
        counts = _count(part, _words(part, own, k), k, (offset, offset + length), 1)
        own["copies"] = np.maximum(np.median(counts, axis=1), 1)


def _count_block(
    part: Part, candidates: np.ndarray, witnesses: np.ndarray, rules: CopyRules, threads: int
) -> None:
    k, pieces = _word_size(part.bases), part.samples(SAMPLES, SAMPLE_LENGTH)
    probes = _probes(pieces, k)
    words = np.concatenate([_words(part, candidates, k), _words(part, witnesses, k), probes])
    counts: np.ndarray = _count(part, words, k, (0, part.genome.size), threads)
    chance = 2 * part.bases * _frequencies(words, k, _chain(pieces.ravel()))
    _, of_witnesses, of_probes = np.split(counts - chance, [len(candidates), -len(probes)])
    depth = max(
        _depth_of_probes(of_probes, probes >= 0, rules.depth_quantile),
        _depth_of_genes(of_witnesses, witnesses["family"]),
    )
    counts, chance = counts[: len(candidates)] / depth, chance[: len(candidates)] / depth
    candidates["copies"] = np.maximum(np.median(counts - chance, axis=1), 1)
    # Sorted, so that the sum is the same for either strand to the last bit.
    excess = np.sort(np.log(np.maximum(counts, 1) / (1 + chance)))
    # A few whole copies are paralogues or haplotigs. A repeat's words have very uneven counts.
    whole = np.clip(
        np.quantile(counts - chance, rules.whole_quantile, axis=1), 1, rules.free_copies
    )
    candidates["excess"] = np.maximum(excess.mean(axis=1) - np.log(whole), 0)


def _spaced_words(codes: Codes, starts: np.ndarray, ends: np.ndarray, k: int) -> NDArray[np.int64]:
    """For each span, the same words from either strand; all -1 if it is shorter than one."""
    words = np.append(words_of(codes[positions_in(starts, ends)[1]], k), -1)
    lengths = (ends - starts)[:, None]
    places = np.arange(WORDS // 2) * (lengths - k) // (WORDS - 1)
    places = lengths.cumsum(axis=0) - lengths + np.hstack([places, lengths - k - places[:, ::-1]])
    return words[np.where(lengths < k, -1, places)]


def _probes(pieces: Codes, k: int) -> NDArray[np.int64]:
    known = (pieces < N).sum(axis=1)
    trim, ends = np.maximum(known - PROBE_LENGTH, 0) // 2, known.cumsum()
    return _spaced_words(pieces[pieces < N], ends - known + trim, ends - trim, k)


def _count(part: Part, words: np.ndarray, k: int, span: Span, threads: int) -> NDArray[np.int64]:
    wanted = WordSet(words.ravel(), k)
    counts = np.zeros(len(wanted), np.int64)

    def occurrences(piece: Span) -> NDArray[np.int32]:
        positions, slots = wanted.find(part.codes(piece[0], piece[1] + k - 1))
        return slots[part.outside_overhangs(np.int64(piece[0]) + positions)]

    for slots in map_on_threads(occurrences, part.pieces([span], PIECE), threads):
        np.add.at(counts, slots, 1)
    return counts[wanted.slots].reshape(words.shape)


def _chain(codes: Codes) -> NDArray[np.float64]:
    """The frequencies of words of ORDER + 1 bases, on both strands."""
    counts = np.ones(4 ** (ORDER + 1))
    for strand in (codes, reverse_complement(codes)):
        words = words_of(strand, ORDER + 1, False)
        counts = counts + np.bincount(words[words >= 0], minlength=len(counts))
    return counts.reshape(-1, 4) / counts.sum()


def _frequencies(
    words: NDArray[np.int64], k: int, chain: NDArray[np.float64]
) -> NDArray[np.float64]:
    following, size = (chain / chain.sum(axis=1, keepdims=True)).ravel(), chain.size
    frequencies = chain.ravel()[words >> 2 * (k - ORDER - 1) & size - 1]
    for shift in range(k - ORDER - 1):
        frequencies *= following[words >> 2 * shift & size - 1]
    return frequencies


def _depth_of_probes(
    counts: NDArray[np.float64], known: NDArray[np.bool_], quantile: float
) -> float:
    """Above a probe's median, to pass over the words that a strain's own mutations break."""
    whole = counts[known.all(axis=1)]
    if not len(whole):
        return 1.0
    return max(1.0, round(np.quantile(np.quantile(whole, 0.6, axis=1), quantile)))


def _depth_of_genes(counts: NDArray[np.float64], families: np.ndarray) -> float:
    """A polyploid's subgenomes drift apart, so probes miss them. Its known genes do not."""
    copies = np.quantile(counts, 0.6, axis=1)
    by_family = [np.median(copies[families == family]) for family in np.unique(families)]
    return max(1.0, round(np.median(by_family))) if len(by_family) >= FEWEST_FAMILIES else 1.0
