"""Open a user's file: plain or compressed, on disk or in a pipe, as any editor saved it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xopen import xopen

from scanner.errors import DataError

MAX_LINE_LENGTH = 10_000_000  # characters, in anything but a genome
_BLOCK_SIZE = 2**16  # characters that are split into lines at once

# The empty block that ends a bgzip file (SAM specification, 4.1.2).
_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def label(path: str | Path) -> str:
    """What messages call the file."""
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedReader]:
    """The decompressed content of a file, or of standard input for `-`."""
    piped = str(path) == "-"
    try:
        with open(0 if piped else path, "rb", closefd=not piped) as file:
            source = io.BufferedReader(_WholeBgzip(file))
            with xopen(source, "rb", threads=0) as content:
                yield io.BufferedReader(_Decompressed(content, path))
    except OSError as error:
        raise DataError(f"cannot read {label(path)}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise DataError(f"{label(path)} is not valid text: {error}") from error


def as_text(content: io.BufferedReader) -> io.TextIOWrapper:
    """Decode, with every kind of line end as a newline, and keep the bytes that are not UTF-8."""
    wide = content.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(content, "utf-16" if wide else "utf-8-sig", "surrogateescape")


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Each line without its line end, numbered from 1."""
    with open_bytes(path) as content:
        text = as_text(content)
        count = 0
        while block := text.read(_BLOCK_SIZE):
            block += text.readline(MAX_LINE_LENGTH + 1)
            *lines, last = block.removesuffix("\n").split("\n")
            fits = len(last) <= MAX_LINE_LENGTH
            lines += [last] * fits
            if "\ufeff" in block:  # files joined with `cat` keep their byte-order marks
                lines = [line.removeprefix("\ufeff") for line in lines]
            yield from enumerate(lines, count + 1)
            count += len(lines)
            if not fits:
                raise DataError(
                    f"{label(path)}, line {count + 1}: "
                    f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                )


class _WholeBgzip(io.RawIOBase):
    """Passes a file through. bgzip cut between two blocks is valid gzip: only its end shows it."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._head = self._tail = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer)
        data = memoryview(buffer)[:count]
        self._head += bytes(data[: 14 - len(self._head)])
        self._tail = (self._tail + bytes(data[-len(_BGZIP_END) :]))[-len(_BGZIP_END) :]
        is_bgzip = self._head[:4] == _BGZIP_END[:4] and self._head[12:] == b"BC"
        if count == 0 and is_bgzip and self._tail != _BGZIP_END:
            raise EOFError
        return count


class _Decompressed(io.RawIOBase):
    """Passes content through, and turns each decompressor's own errors into ours."""

    def __init__(self, content: Any, path: str | Path) -> None:
        self._content = content
        self._label = label(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._content.readinto(buffer)
        except EOFError as error:
            raise DataError(
                f"{self._label} is truncated: the compressed data is cut short. "
                "Copy or download it again"
            ) from error
        except Exception as error:  # gzip, bzip2, xz and zstd share no narrower class
            if isinstance(error, OSError) and error.errno:
                raise
            raise DataError(
                f"{self._label} is damaged: {error}. Copy or download it again"
            ) from error
