"""A genome packed into a temporary file, so that memory does not follow its size.

Records lie end to end, with one N between neighbours. A base takes four bits: three for its code
and one for lower case. The file has no name, so nothing is left behind however the process ends.
"""

import os
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from scanner.errors import DataError
from scanner.sequences import Codes, N, encode

_CODE_BITS, _LOWER_CASE_BIT = 0b0111, 0b1000
_NIBBLE_OF = bytes(
    int(encode(chr(byte))[0]) | _LOWER_CASE_BIT * bytes([byte]).islower() for byte in range(256)
)
_BUFFER_SIZE = 1 << 18  # bases


class Genome:
    """Sequences by position in the spool. Any number of threads may read at once."""

    def __init__(
        self, file: IO[bytes], names: list[str], lengths: NDArray[np.int64], bases: int
    ) -> None:
        self._file = file
        self.names = names
        self.lengths = lengths
        self.offsets = np.cumsum(lengths + 1) - lengths - 1
        self.size = int(lengths.sum()) + max(len(names) - 1, 0)
        self.bases = bases  # without N

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def codes(self, start: int, end: int) -> Codes:
        """The bases of a span, with N for whatever lies outside the spool."""
        return self._unpack(int(start), int(end), _CODE_BITS)

    def masked(self, start: int, end: int) -> NDArray[np.bool_]:
        """Which bases of a span were in lower case."""
        return self._unpack(int(start), int(end), _LOWER_CASE_BIT) != 0

    def locate(self, position: int) -> tuple[int, int]:
        """The index of the record that holds a spool position, and the position within it."""
        record = int(self.offsets.searchsorted(position, "right")) - 1
        return record, int(position - self.offsets[record])

    def _unpack(self, start: int, end: int, bits: int) -> Codes:
        first, last = max(start, 0), min(end, self.size)
        if first >= last:
            return np.full(max(end - start, 0), N & bits, np.uint8)
        packed = os.pread(self._file.fileno(), (last + 1) // 2 - first // 2, first // 2)
        pairs = np.frombuffer(packed, np.uint8).astype("<u2")
        pairs |= pairs << 4
        pairs &= bits * 0x0101
        inside = pairs.view(np.uint8)[first % 2 :][: last - first]
        if (first, last) == (start, end):
            return inside
        padded = np.full(end - start, N & bits, np.uint8)
        padded[first - start : last - start] = inside
        return padded


class Spool:
    """Builds a Genome, a record after another."""

    def __init__(self) -> None:
        with temporary_space():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (the Genome closes it)
        self.names: list[str] = []
        self._lengths = array("q")
        self._letters = bytearray()
        self._bases = 0

    def start_record(self, name: str) -> None:
        if self.names:
            self._letters += b"N"
        self.names.append(name)
        self._lengths.append(0)

    def extend(self, letters: bytes) -> None:
        self._lengths[-1] += len(letters)
        self._letters += letters
        if len(self._letters) >= _BUFFER_SIZE:
            self._pack()

    def finish(self) -> Genome:
        self._letters += b"N"  # completes the last byte
        self._pack()
        return Genome(self._file, self.names, np.array(self._lengths, np.int64), self._bases)

    def discard(self) -> None:
        with suppress(OSError):  # on a full disk, closing fails as the write did
            self._file.close()

    def _pack(self) -> None:
        even = len(self._letters) // 2 * 2
        nibbles = np.frombuffer(self._letters.translate(_NIBBLE_OF), np.uint8, even)
        del self._letters[:even]
        self._bases += int(np.count_nonzero(nibbles & _CODE_BITS != N))
        pairs = nibbles.view("<u2")
        with temporary_space():
            self._file.write((pairs | pairs >> 4).astype(np.uint8).data)
            self._file.flush()


@contextmanager
def temporary_space() -> Iterator[None]:
    """Report a failure to write a temporary file as such, and not as a fault of the input."""
    try:
        yield
    except OSError as error:
        raise DataError(
            f"cannot write a temporary file in {tempfile.tempdir or 'any folder'}: "
            f"{error.strerror}. Set TMPDIR to a folder with room for half a byte per base"
        ) from error
