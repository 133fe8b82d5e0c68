"""A genome packed into a temporary file, so that memory does not follow its size.

Records lie end to end, with one N between neighbours. A circular record is followed at once by a
copy of its start, the overhang, so that a hairpin across its origin lies in one piece. A base takes
four bits. The file has no name, so nothing is left behind however the process ends.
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
from scanner.sequences import Codes, encode

OVERHANG = 1_000  # bases; longer than any precursor with its flanks

# The sixteen letters that four bits hold. That leaves no room for the case of a two-base code.
_LETTERS = "ACGTacgtRYKMSWNn"
_FIRST_LOWER, _FIRST_UNSURE, _FIRST_N = map(_LETTERS.index, "aRN")
# Complementary codes (R and Y, K and M) stand for complementary bases in each allele.
_ALLELES = "ACGTACGTATGCCANN", "ACGTACGTGCTAGTNN"
_BUFFER_SIZE = 1 << 18  # bases


def _nibble(letter: str) -> int:
    letter = {"U": "T", "u": "t"}.get(letter, letter)
    spellings = letter, letter.upper(), "n" if letter.islower() else "N"
    return next(_LETTERS.index(x) for x in spellings if x in _LETTERS)


def _by_byte(by_nibble: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """For each byte of the file, the values of its two bases side by side."""
    byte = np.arange(256)
    return np.stack([by_nibble[byte & 15], by_nibble[byte >> 4]], axis=1).view(np.uint16).ravel()


_NIBBLE_OF = bytes(_nibble(chr(byte)) for byte in range(128)).ljust(256, bytes([_FIRST_N]))
_GAP = bytes([_FIRST_N])
_AS_CODES = [_by_byte(encode(allele)) for allele in _ALLELES]
_AS_MASK = _by_byte(np.array([letter.islower() for letter in _LETTERS], np.uint8))


class Genome:
    """Sequences by position in the spool. Any number of threads may read at once."""

    def __init__(
        self,
        file: IO[bytes],
        names: list[str],
        lengths: NDArray[np.int64],
        circular: NDArray[np.bool_],
        counts: NDArray[np.int64],
    ) -> None:
        self._file = file
        self.names = names
        self.lengths = lengths
        self.circular = circular
        self.extents = lengths + circular * np.clip(lengths - 1, 0, OVERHANG)  # with the overhang
        self.offsets = np.cumsum(self.extents + 1) - self.extents - 1
        self.size = int(self.extents.sum()) + max(len(names) - 1, 0)
        upper_case, sure, bases = counts.tolist()
        self.bases: int = bases  # without N, and without overhangs
        self.unsure: int = bases - sure  # how many of those are two-base codes
        self.masked_bases: int = sure - upper_case

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def codes(self, start: int, end: int, allele: int = 0) -> Codes:
        """The bases of a span, with N for whatever lies outside the spool.

        A two-base code gives one of its bases in allele 0, and the other in allele 1.
        """
        return self._unpack(int(start), int(end), _AS_CODES[allele])

    def masked(self, start: int, end: int) -> NDArray[np.bool_]:
        """Which bases of a span were in lower case. A two-base code never counts as such."""
        return self._unpack(int(start), int(end), _AS_MASK).view(np.bool_)

    def locate(self, position: int) -> tuple[int, int]:
        """The index of the record that holds a spool position, and the position within it.

        In an overhang, that position is the record's length or more.
        """
        record = int(self.offsets.searchsorted(position, "right")) - 1
        return record, int(position - self.offsets[record])

    def _unpack(self, start: int, end: int, table: NDArray[np.uint16]) -> Codes:
        first, last = max(start, 0), min(end, self.size)
        inside = np.empty(0, np.uint8)
        if first < last:
            packed = os.pread(self._file.fileno(), (last + 1) // 2 - first // 2, first // 2)
            pairs = table.take(np.frombuffer(packed, np.uint8), mode="wrap")
            inside = pairs.view(np.uint8)[first % 2 :][: last - first]
        if (first, last) == (start, end):
            return inside
        padded = np.full(max(end - start, 0), table.view(np.uint8)[2 * _FIRST_N])
        padded[first - start :][: len(inside)] = inside
        return padded


class _Packer:
    """Writes nibbles two to a byte, and counts the bases among them. A failure drops the file."""

    def __init__(self) -> None:
        with temporary_space():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (the Genome closes it)
        self._nibbles = bytearray()
        self._counts = np.zeros(3, np.int64)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            with suppress(OSError):  # on a full disk, closing fails as the write did
                self._file.close()

    def add(self, nibbles: bytes) -> None:
        self._nibbles += nibbles
        if len(self._nibbles) >= _BUFFER_SIZE:
            self._pack()

    def discount(self, overhang: bytes) -> None:
        self._counts -= _count(np.frombuffer(overhang, np.uint8))

    def finish(
        self, names: list[str], lengths: NDArray[np.int64], circular: NDArray[np.bool_]
    ) -> Genome:
        self._nibbles += _GAP  # completes the last byte
        self._pack()
        return Genome(self._file, names, lengths, circular, self._counts)

    def _pack(self) -> None:
        even = len(self._nibbles) // 2 * 2
        nibbles = np.frombuffer(self._nibbles[:even], np.uint8)
        del self._nibbles[:even]
        self._counts += _count(nibbles)
        pairs = nibbles.view("<u2")
        with temporary_space():
            self._file.write((pairs | pairs >> 4).astype(np.uint8).data)
            self._file.flush()


def _count(nibbles: NDArray[np.uint8]) -> NDArray[np.int64]:
    """The sure bases in upper case, the sure bases, and all bases."""
    return np.array(
        [np.count_nonzero(nibbles < x) for x in (_FIRST_LOWER, _FIRST_UNSURE, _FIRST_N)]
    )


class Spool:
    """Builds a Genome, a record after another, inside a `with` block."""

    def __init__(self) -> None:
        self._packer = _Packer()
        self.names: list[str] = []
        self._lengths = array("q")
        self._circular = bytearray()
        self._overhang = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._packer.__exit__(failure)

    def start_record(self, name: str, circular: bool = False) -> None:
        self._end_record()
        self.names.append(name)
        self._lengths.append(0)
        self._circular.append(circular)

    def extend(self, letters: bytes) -> None:
        nibbles = letters.translate(_NIBBLE_OF)
        self._lengths[-1] += len(nibbles)
        self._packer.add(nibbles)
        if self._circular[-1]:
            self._overhang += nibbles[: OVERHANG - len(self._overhang)]

    def finish(self) -> Genome:
        self._end_record()
        lengths, circular = np.array(self._lengths, np.int64), np.array(self._circular, np.bool_)
        return self._packer.finish(self.names, lengths, circular)

    def _end_record(self) -> None:
        if self._overhang:
            overhang, self._overhang = self._overhang[: self._lengths[-1] - 1], b""
            self._packer.add(overhang)
            self._packer.discount(overhang)
        if self.names:
            self._packer.add(_GAP)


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
