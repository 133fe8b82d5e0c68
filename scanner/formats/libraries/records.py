"""The reads of a FASTQ, FASTA, SAM or BAM file, in batches, as upper-case DNA."""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

import dnaio
import numpy as np
from dnaio import SequenceRecord

from scanner.errors import DataError
from scanner.formats.fasta import parse_fasta
from scanner.formats.libraries.alignments import read_bam, read_sam
from scanner.formats.libraries.batches import Batch
from scanner.formats.text import as_text, label, open_bytes

BLOCK_SIZE = 1 << 20  # characters, and the limit of one record

_AMBIGUOUS = b"NRYSWKMBDHVXnryswkmbdhvx.="  # early Illumina software wrote a dot for N
_BASES = dict(zip(b"ACGTUacgtu\n", b"ACGTTACGTT\n", strict=True)) | dict.fromkeys(_AMBIGUOUS, 78)
_BASE_OR_ZERO = bytes(_BASES.get(byte, 0) for byte in range(256))
_COLOURS = re.compile(r"[ACGT]?[0-3.]{10,}$")

_PREAMBLE = re.compile(rb"(?:\s+|[#;].*)*+")
_SAM = re.compile(rb"@(HD|SQ|RG|PG|CO)\t|[^\t\n>]+\t\d+\t[^\t\n]+\t\d+\t\d+\t[*\d]")
_TABLE = re.compile(rb'(.*\n)?"?[ACGTUNacgtun]{15,}"?([\t ,;]+\d+)*\s*\n')
# Qualities too can start with @, but then so does the next line.
_HEADERS = {b"@": re.compile(rb"\n@.*\n\s*[^@\s]"), b">": re.compile(rb"\n>")}
_EMPTY_READ = re.compile(rb"(\n@.*\n)\+.*")
_COMMENT = re.compile(rb"\n;.*")


_Reads = tuple[list[str], Callable[[], list[str]]]  # sequences as written, and their names on call


def read_batches(path: str | Path, threads: int = 1) -> Generator[Batch, None, None]:
    source, done = label(path), 0
    with open_bytes(path) as content, closing(_parse(content, source, threads)) as batches:
        for sequences, names in batches:
            if sequences:
                yield Batch(_as_dna(sequences, source, done), names)
                done += len(sequences)
    if not done:
        raise DataError(f"{source} is empty: it holds no reads")


def _parse(content: io.BufferedReader, source: str, threads: int) -> Generator[_Reads, None, None]:
    """The content tells the format, since a pipe has no name."""
    if content.peek(4).startswith(b"BAM\1"):
        with closing(read_bam(content, source)) as batches:
            yield from map(_split, batches)
        return
    if content.peek(4).startswith(b"CRAM"):
        raise DataError(f"{source} is CRAM; convert it with `samtools view -b`")
    with closing(_blocks(as_text(content), threads)) as rest:
        head = next(rest, b"")
        head = head[_PREAMBLE.match(head).end() :]  # type: ignore[union-attr]
        blocks = chain([head], rest)
        if _SAM.match(head):
            yield from map(_split, read_sam(_whole_records(blocks, b"", source), source))
        elif head.startswith(b"@"):
            yield from _read_fastq(_whole_records(blocks, b"@", source), source)
        elif head.startswith(b">"):
            yield from map(_read_fasta, _whole_records(blocks, b">", source))
        elif _TABLE.match(head):
            raise DataError(
                f"{source} is a table of sequences; write it as FASTA, "
                "with each count in its name, as in '>s1_x12'"
            )
        elif head.startswith(b"NCBI.sra"):
            raise DataError(f"{source} is an SRA archive; convert it with `fasterq-dump`")
        elif head:
            # The genome's parser knows what else people pass by mistake.
            next(parse_fasta(io.StringIO(head.decode()), source))
            raise DataError(f"{source} is not FASTQ, FASTA, SAM or BAM")


def _blocks(text: TextIO, threads: int) -> Generator[bytes, None, None]:
    """The text as ASCII, which is all that dnaio takes."""

    def read() -> bytes:
        # Files joined with `cat` keep their byte-order marks; web pages give no-break spaces.
        block = text.read(BLOCK_SIZE).replace("\ufeff", "").replace("\xa0", " ")
        return block.encode("ascii", "replace")

    if threads == 1:
        yield from iter(read, b"")
        return
    with ThreadPoolExecutor(1) as pool:
        block = read()
        while block:
            ahead = pool.submit(read)
            yield block
            block = ahead.result()


def _whole_records(blocks: Iterator[bytes], mark: bytes, source: str) -> Iterator[bytes]:
    """Cut the blocks anew, before a header that starts with `mark`, or with none between lines."""
    rest = b""
    for block in blocks:
        block = rest + block
        cut = block.rfind(b"\n" + mark)
        while mark and cut >= 0 and not _HEADERS[mark].match(block, cut):
            cut = block.rfind(b"\n" + mark, 0, cut)
        if cut >= 0:
            yield block[: cut + 1]
        rest = block[cut + 1 :]
        if len(rest) > BLOCK_SIZE:
            raise DataError(
                f"{source} has a record of over {BLOCK_SIZE:,} characters: "
                "is it a genome? Reads are from small-RNA sequencing"
            )
    yield rest + b"\n"


def _split(records: Iterable[SequenceRecord]) -> _Reads:
    names, sequences = [], []
    for record in records:
        names.append(record.name)
        sequences.append(record.sequence)
    return sequences, lambda: names


def _read_fastq(blocks: Iterator[bytes], source: str) -> Iterator[_Reads]:
    done = 0
    for block in map(_tidy_fastq, blocks):
        try:
            sequences = [record.sequence for record in dnaio.FastqReader(io.BytesIO(block))]
        except dnaio.FileFormatError as error:
            raise _bad_fastq(block, error, source, done + (error.line or 0) // 4 + 1) from None
        done += len(sequences)
        yield sequences, partial(_fastq_names, block)


def _fastq_names(block: bytes) -> list[str]:
    return [record.name for record in dnaio.FastqReader(io.BytesIO(block))]


def _tidy_fastq(block: bytes) -> bytes:
    """Without blank lines and spaces at the ends of lines. An empty read keeps its four lines."""
    text = np.frombuffer(block, np.uint8)
    if not ((text[1:] == ord("\n")) & (text[:-1] <= ord(" "))).any():
        return block
    lines = b"\n".join([b"", *filter(None, map(bytes.strip, block.split(b"\n"))), b""])
    return _EMPTY_READ.sub(lambda empty: empty[1] + b"\n+\n", lines)[1:]


def _bad_fastq(block: bytes, error: dnaio.FileFormatError, source: str, read: int) -> DataError:
    lines = block[:1000].decode().split("\n")
    if lines[1:] and _COLOURS.match(lines[1]):  # the primer's base has no quality
        return _colour_space(source)
    fault = " ".join(error.message.split())[:120].rstrip(".")
    return DataError(
        f"{source}, read {read:,}: not valid FASTQ ({ascii(fault)[1:-1]}); "
        "if the file is truncated or damaged, copy or download it again"
    )


def _read_fasta(block: bytes) -> _Reads:
    return _split(dnaio.FastaReader(io.BytesIO(_COMMENT.sub(b"", block))))


def _as_dna(sequences: list[str], source: str, done: int) -> bytes:
    written = "\n".join(sequences).encode()
    bases = written.translate(_BASE_OR_ZERO, b" \t")
    if 0 not in bases:
        return bases
    position = bases.index(0)
    index = bases.count(b"\n", 0, position)
    if _COLOURS.match(sequences[index]):
        raise _colour_space(source)
    character = chr(written.translate(None, b" \t")[position])
    advice = "were two files joined without a newline?" if character in ">@" else "are these reads?"
    raise DataError(f"{source}, read {done + index + 1:,}: {character!r} is not a base; {advice}")


def _colour_space(source: str) -> DataError:
    return DataError(
        f"{source} is in SOLiD colour space, which cannot be read as bases; "
        "align it with a colour-space aligner, and give the BAM"
    )
