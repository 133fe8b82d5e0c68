"""Send a scan to standard output or a file, compressed and indexed as its name says."""

import logging
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scanner.formats.output.layouts import Layout
from scanner.formats.output.outputs import atomic_output, is_stream, open_compressed, writing
from scanner.formats.output.suffixes import compression_of
from scanner.formats.output.writers import scan_lines
from scanner.hits import Scan

TBI_LIMIT = 2**29  # bases; a longer sequence needs a CSI index

log = logging.getLogger(__name__)


@contextmanager
def open_destination(
    path: str | Path, layout: Layout, inputs: Iterable[str | Path] = ()
) -> Iterator[Callable[[Scan], None]]:
    """Check `path` now, and yield the function that writes a scan to it. `-` is standard output."""
    if str(path) == "-":
        yield partial(_print, layout)
        return
    # The index is the outer block, so that it is never in place before its data.
    with ExitStack() as index_output, atomic_output(path, inputs) as temporary:

        def write(scan: Scan) -> None:
            with writing(path):
                if compression_of(path) != "gz":
                    with open_compressed(temporary) as file:
                        file.writelines(_encoded(scan, layout))
                    return
                _bgzip(temporary, _encoded(scan, layout))
                index = _index_path(path, scan, layout)
                if index:
                    _tabix(temporary, index_output.enter_context(atomic_output(index)), layout)
                for stale in {Path(f"{path}.tbi"), Path(f"{path}.csi")} - {index}:
                    if stale.is_file():
                        stale.unlink()

        yield write


def _encoded(scan: Scan, layout: Layout) -> Iterator[bytes]:
    """Names keep the bytes that they had in the input, whatever the locale."""
    return (line.encode("utf-8", "surrogateescape") for line in scan_lines(scan, layout))


def _print(layout: Layout, scan: Scan) -> None:
    with writing("-"):
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_encoded(scan, layout))
        sys.stdout.buffer.flush()


def _bgzip(path: Path, lines: Iterable[bytes]) -> None:
    import pysam

    pysam.set_verbosity(0)  # failures are reported once, as exceptions
    # Not through pysam.BGZFile, which prints a traceback as it is discarded on a full disk.
    # Nor a NamedTemporaryFile, which Python 3.12 leaves behind if it cannot be closed.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        with open(Path(folder, "plain"), "wb") as plain:
            plain.writelines(lines)
        pysam.tabix_compress(plain.name, str(path), force=True)


def _index_path(path: str | Path, scan: Scan, layout: Layout) -> Path | None:
    if layout.kind not in ("gff3", "bed") or is_stream(path):
        return None
    if layout.sort != "position":
        log.warning(f"{path} is in rank order, so it is not indexed")
        return None
    too_long = max(scan.lengths.values(), default=0) > TBI_LIMIT
    return Path(f"{path}.csi" if too_long else f"{path}.tbi")


def _tabix(data: Path, index: Path, layout: Layout) -> None:
    import pysam

    make = partial(
        pysam.tabix_index, str(data), index=str(index), csi=index.suffix == ".csi", force=True
    )
    if layout.kind == "gff3":
        make(preset="gff")
    else:
        # The BED preset trips on a track line, and skips sequences whose names start with #.
        skip = int(layout.track_line)
        make(seq_col=0, start_col=1, end_col=2, zerobased=True, line_skip=skip, meta_char=" ")
