"""UCSC's 2bit, read from start to end, so that it may be compressed or piped.

Biopython needs random access, and does not read version 1, which large genomes need.
"""

from collections.abc import Iterator
from typing import BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from scanner.errors import DataError
from scanner.formats.fasta import BLOCK_SIZE, Header, Piece

BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"\x43\x27\x41\x1a": "little",
    b"\x1a\x41\x27\x43": "big",
}
_OFFSET_BYTES = {0: 4, 1: 8}  # by version
_LETTERS_OF = np.frombuffer(b"TCAG", np.uint8)[np.arange(256)[:, None] >> [6, 4, 2, 0] & 3]


def parse_two_bit(content: BinaryIO, source: str) -> Iterator[Piece]:
    file = _Fields(content, source)
    version, count, _ = file.number(), file.number(), file.number()
    if version not in _OFFSET_BYTES:
        raise DataError(
            f"{source} is 2bit of version {version}, and only 0 and 1 are known; "
            "convert it with UCSC's twoBitToFa"
        )
    if not count:
        raise DataError(f"{source} is empty: it holds no 2bit record")
    index = []
    for _ in range(count):
        name = file.read(file.number(1))
        if name.split() != [name]:
            raise file.damaged("a name is not one word")
        index.append((file.number(_OFFSET_BYTES[version]), name))
    for number, (offset, name) in enumerate(sorted(index), 1):
        file.skip_to(offset)
        yield Header(name.decode(errors="surrogateescape"), number)
        yield from _letters(file)


def _letters(file: "_Fields") -> Iterator[bytes]:
    length = file.number()
    gaps, masks, _ = file.runs(length), file.runs(length), file.number()
    for start in range(0, length, BLOCK_SIZE):
        size = min(BLOCK_SIZE, length - start)
        packed = np.frombuffer(file.read(-(-size // 4)), np.uint8)
        letters = _LETTERS_OF.take(packed, axis=0).ravel()[:size]
        letters[_in_runs(gaps, start, start + size)] = ord("N")
        letters |= _in_runs(masks, start, start + size) * np.uint8(ord("a") - ord("A"))
        yield letters.tobytes()


def _in_runs(edges: NDArray[np.int64], start: int, end: int) -> NDArray[np.bool_]:
    """Which positions of a span have an odd number of edges at or before them."""
    first, last = edges.searchsorted([start, end])
    sizes = np.diff(np.concatenate([[start], edges[first:last], [end]]))
    return np.repeat(np.arange(first, last + 1) % 2 == 1, sizes)


class _Fields:
    def __init__(self, content: BinaryIO, source: str) -> None:
        self._content = content
        self._source = source
        self._position = 0
        self._order = BYTE_ORDERS[self.read(4)]

    def read(self, size: int) -> bytes:
        """In blocks, so that a damaged size takes no more memory than the file has bytes."""
        data = bytearray()
        while len(data) < size:
            if not (block := self._content.read(min(size - len(data), BLOCK_SIZE))):
                raise self.damaged("it ends too soon")
            data += block
        self._position += size
        return bytes(data)

    def skip_to(self, offset: int) -> None:
        if offset < self._position:
            raise self.damaged("two records overlap")
        while self._position < offset:
            self.read(min(offset - self._position, BLOCK_SIZE))

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.read(size), self._order)

    def runs(self, length: int) -> NDArray[np.int64]:
        """The start and the end of each run of N, or of lower case, in turn."""
        numbers = np.frombuffer(
            self.read(8 * self.number()), np.dtype("u4").newbyteorder(self._order)
        )
        edges = numbers.reshape(2, -1).cumsum(axis=0, dtype=np.int64).T.ravel()
        if (np.diff(edges, append=length) < 0).any():
            raise self.damaged("runs overlap, or pass the end of their sequence")
        return edges

    def damaged(self, cause: str) -> DataError:
        return DataError(f"{self._source}: damaged or truncated 2bit ({cause})")
