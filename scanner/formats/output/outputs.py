"""Files that appear whole or not at all."""

import errno
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from scanner.errors import DataError, UsageError
from scanner.formats.output.suffixes import check_name, compression_of

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Names here stand for an open descriptor, even when that leads to a regular file.
_DESCRIPTOR_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")


@contextmanager
def atomic_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """Yield a temporary file that becomes `path` if the block succeeds.

    Entering checks that `path` can be written and is none of `inputs`. The temporary name ends
    as `path` does. A symbolic link is followed. A pipe, a device or `-` (standard output) cannot
    be replaced, so it gets a copy of the finished file.
    """
    _refuse_input(path, inputs)
    stage = _copying if is_stream(path) else _replacing
    try:
        with stage(path) as temporary:
            yield temporary
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise _cannot_write(path, error) from error
        raise


@contextmanager
def open_output(
    path: str | Path, format: str, inputs: Iterable[str | Path] = ()
) -> Iterator[IO[bytes]]:
    """An open `atomic_output` of one format, compressed as its name says. `-` flows at once."""
    if str(path) == "-":
        yield sys.stdout.buffer
        with writing(path):
            sys.stdout.buffer.flush()
        return
    with atomic_output(path, inputs) as temporary:
        check_name(path, format)
        with open_compressed(temporary) as file:
            yield file


def open_compressed(path: Path) -> IO[bytes]:
    return xopen(path, "wb", threads=0, format=compression_of(path))


def is_stream(path: str | Path) -> bool:
    """Whether `path` is something other than a file that can be replaced."""
    if str(path) == "-":
        return True
    descriptor = os.path.dirname(os.path.abspath(path)) in _DESCRIPTOR_FOLDERS
    return os.path.exists(path) and (descriptor or not os.path.isfile(path))


def _cannot_write(path: str | Path, error: OSError) -> DataError:
    name = "standard output" if str(path) == "-" else path
    return DataError(f"cannot write {name}: {error.strerror or error}")


def _refuse_input(path: str | Path, inputs: Iterable[str | Path]) -> None:
    if str(path) == "-" or not os.path.isfile(path):
        return
    for source in inputs:
        with suppress(OSError):  # a missing input is for its reader to report
            status = os.fstat(0) if str(source) == "-" else os.stat(source)
            if os.path.samestat(status, os.stat(path)):
                raise UsageError(f"{path} is also an input; choose another name for the output")


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Blame `path` for any failure of the system in this block. A broken pipe is no failure."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _cannot_write(path, error) from error


@contextmanager
def _replacing(path: str | Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".partial-{secrets.token_hex(6)}-{Path(path).name[-50:]}"
    with writing(path):
        if not os.path.basename(path):
            raise IsADirectoryError("a file name is needed")
        with suppress(FileNotFoundError):
            os.close(os.open(target, os.O_WRONLY))  # a rename would ignore write protection
        temporary.touch(exist_ok=False)
    try:
        yield temporary
        with writing(path):
            with open(temporary, "rb") as file:
                os.fsync(file.fileno())  # network disks report a lack of room this late
            with suppress(OSError):  # there is no older file, or the disk keeps no modes
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _copying(path: str | Path) -> Iterator[Path]:
    with writing(path):
        sys.stdout.flush()
        descriptor = os.dup(1) if str(path) == "-" else os.open(path, os.O_WRONLY | os.O_APPEND)
    try:
        with tempfile.TemporaryDirectory(prefix="mirscan-") as folder:
            temporary = Path(folder, Path(path).name)
            temporary.touch()
            yield temporary
            with (
                writing(path),
                open(temporary, "rb") as source,
                open(descriptor, "wb", closefd=False) as stream,
            ):
                shutil.copyfileobj(source, stream)
    finally:
        os.close(descriptor)
