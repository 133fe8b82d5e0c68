"""Take a spool apart: all of it in pieces, or a sample."""

from collections.abc import Iterable, Iterator

import numpy as np

from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.sequences import Codes, N


def cut(spans: Iterable[Span], size: int) -> Iterator[Span]:
    for start, end in spans:
        for first in range(start, end, size):
            yield first, min(first + size, end)


def samples(genome: Genome, count: int, length: int) -> Codes:
    """Evenly spaced pieces of the input, one to a row, each followed by an N.

    Each comes with its mirror image in its record, so that either strand gives the same sample.
    """
    count = min(count // 2, genome.size // length + 1)
    pieces = []
    for position in np.linspace(0, genome.size, count, endpoint=False).astype(int):
        record, start = genome.locate(position)
        offset, size = genome.offsets[record], genome.lengths[record]
        start = max(min(start, size - length), 0)
        end = min(start + length, size)
        for a, b in ((start, end), (size - end, size - start)):
            piece = np.full(length + 1, N, np.uint8)
            piece[: b - a] = genome.codes(offset + a, offset + b)
            pieces.append(piece)
    return np.array(pieces, np.uint8).reshape(-1, length + 1)
