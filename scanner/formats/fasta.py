"""Read FASTA in blocks, so that memory follows neither a line's length nor a record's."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from scanner.errors import DataError
from scanner.formats.text import as_text, label, open_bytes

MAX_NAME_LENGTH = 1_000  # bytes
BLOCK_SIZE = 1 << 18  # characters; a block stays in the CPU's cache

_LETTERS = b"ACGTUNRYSWKMBDHVX"  # IUPAC, and the X of hard masking
_LETTERS += _LETTERS.lower()
_SPACES = b" \t\n\r\v\f"
_LETTER_OR_ZERO = bytes(byte if byte in _LETTERS else 0 for byte in range(256))
_NOT_SEQUENCE = re.compile(b"[^%s%s]" % (_LETTERS, _SPACES))
_COMMENT = re.compile(rb"\n[;#][^\n]*")
# The 5'- and -3' around a sequence from a paper, with any prime and dash that typesetting gives.
_PRIME = "(?:'|`|\u00b4|\u02b9|\u2018|\u2019|\u2032)"
_DASH = "[ \t]*+(?:-|\u2010|\u2011|\u2013|\u2014|\u2212)?[ \t]*+"
_END_MARKS = re.compile(
    f"^[ \t]*5{_PRIME}{_DASH}|(?<![ \t]){_DASH}3{_PRIME}(?=[ \t]*$)".encode(), re.MULTILINE
)
# NCBI's modifier, and the note of assemblers such as Unicycler.
_CIRCULAR = re.compile(rb"\b(topology *= *circular|circular=(true|yes))\b", re.IGNORECASE)

# What people pass by mistake, by how a line of it starts.
_OTHER_FORMATS = {
    rb"@(HD|SQ)\t|BAM\x01|CRAM": "this is SAM, BAM or CRAM, not FASTA",
    rb"@": "this is FASTQ, not FASTA; mirscan takes assembled sequence, not reads",
    rb"<": "this is an HTML or XML page, not FASTA; a download may have failed",
    rb"PK\x03\x04": "this is a zip archive or an Office document, not FASTA; unpack it first",
    rb".{257}ustar": "this is a tar archive, not FASTA; unpack it first",
    rb"\{\\rtf": "this is rich text, not FASTA; save it as plain text",
    rb"version https://git-lfs": "this is a Git LFS pointer, not FASTA; run `git lfs pull`",
    rb"(\S+\t){1,3}\d+\t\d+": "this is a table such as GFF or BED, not FASTA",
}


class Header(NamedTuple):
    """The start of a record. Its sequence follows, as any number of `bytes`."""

    name: str
    place: int  # the line, or in a format without lines the record's number
    circular: bool = False


Piece = Header | bytes


def read_records(path: str | Path, max_length: int | None = None) -> Iterator[tuple[str, str]]:
    """Each record's name and letters, as written. Empty records and repeated names are kept."""
    with open_bytes(path) as content:
        header, letters = None, bytearray()
        for piece in parse_fasta(as_text(content), label(path)):
            if isinstance(piece, Header):
                if header:
                    yield header.name, letters.decode()
                header, letters = piece, bytearray()
                continue
            letters += piece
            if header and max_length is not None and len(letters) > max_length:
                raise DataError(
                    f"{label(path)}, line {header.place}: {header.name} is longer than the limit "
                    f"of {max_length:,} nt for a hairpin; use `mirscan scan` on long sequences"
                )
        if header:
            yield header.name, letters.decode()


def parse_fasta(text: TextIO, source: str) -> Iterator[Piece]:
    """Headers and checked letters, in the file's order. `source` names the file in errors."""
    line = 1
    in_record = False
    for block in _blocks(text):
        position = 1
        while position < len(block):
            mark = block.find(b">", position)
            lines = block[position:mark] if mark >= 0 else block[position:]
            if 0 in (letters := lines.translate(_LETTER_OR_ZERO, _SPACES)) and in_record:
                lines = _END_MARKS.sub(b"", lines)
                letters = lines.translate(_LETTER_OR_ZERO, _SPACES)
            if letters:
                if not in_record or 0 in letters:
                    raise _refusal(lines, source, line, in_record)
                yield letters
            line += lines.count(b"\n")
            if mark < 0:
                break
            if block[mark - 1] != 10 and block[block.rfind(b"\n", 0, mark) + 1 : mark].strip():
                raise DataError(
                    f"{source}, line {line}: a header starts in the middle of a sequence line; "
                    "were two files joined without a newline between them?"
                )
            position = block.index(b"\n", mark)
            yield _header(block[mark + 1 : position], source, line)
            in_record = True
    if not in_record:
        raise DataError(f"{source} is empty: it holds no FASTA record")


def clean_letters(sequence: bytes, where: str) -> bytes:
    """The letters of a sequence that came from somewhere else than FASTA."""
    if _NOT_SEQUENCE.search(sequence):
        sequence = _END_MARKS.sub(b"", sequence)
    if bad := _NOT_SEQUENCE.search(sequence):
        raise DataError(f"{where}: {_why_not_sequence(sequence[bad.start() :][:80])}")
    return sequence.translate(None, _SPACES)


def _blocks(text: TextIO) -> Iterator[bytes]:
    """Blocks without comments, in which each header ends in a newline.

    A block's first byte is not content: it is a newline if the block starts a line, else an N.
    """
    before = "\n"
    while block := text.read(BLOCK_SIZE):
        block = before + block + text.readline(2 * MAX_NAME_LENGTH)
        # Files joined with `cat` keep their byte-order marks; web pages give no-break spaces.
        block = block.replace("\ufeff", "").replace("\xa0", " ")
        last_line = block[block.rfind("\n") + 1 :].lstrip(" \t\v\f")
        if last_line.startswith((">", ";", "#")):
            while (rest := text.readline(BLOCK_SIZE)) and not rest.endswith("\n"):
                pass
            block, last_line = block + "\n", ""
        before = "N" if last_line else "\n"
        data = block.encode(errors="surrogateescape")
        yield _COMMENT.sub(b"\n", data) if b";" in data or b"#" in data else data


def _header(header: bytes, source: str, line: int) -> Header:
    words = header.split(None, 1)
    if not words:
        raise DataError(f"{source}, line {line}: the header has no name after '>'")
    if len(words[0]) > MAX_NAME_LENGTH:
        raise DataError(
            f"{source}, line {line}: the name is longer than the limit of "
            f"{MAX_NAME_LENGTH:,} characters; is a newline missing after it?"
        )
    # A block holds at least this much of a header.
    circular = len(words) > 1 and _CIRCULAR.search(words[1], 0, MAX_NAME_LENGTH - 2) is not None
    return Header(words[0].decode(errors="surrogateescape"), line, circular)


def _refusal(lines: bytes, source: str, first_line: int, in_record: bool) -> DataError:
    """Why `lines` cannot stand where they do."""
    bad = _NOT_SEQUENCE.search(lines) if in_record else None
    position = bad.start() if bad else len(lines) - len(lines.lstrip())
    excerpt = lines[position : position + 300]
    line = first_line + lines.count(b"\n", 0, position)
    if in_record:
        cause = _why_not_sequence(excerpt)
    else:
        cause = _other_format(excerpt) or "no header: FASTA starts with a line such as '>chr1'"
    return DataError(f"{source}, line {line}: {cause}")


def _other_format(excerpt: bytes) -> str | None:
    causes = (cause for start, cause in _OTHER_FORMATS.items() if re.match(start, excerpt, re.S))
    return next(causes, None)


def _why_not_sequence(excerpt: bytes) -> str:
    """The likely cause, given the text from the first wrong character on."""
    character = excerpt.decode(errors="replace")[0]
    if character in "EFIJLOPQZefijlopqz*":
        advice = "is this protein? mirscan takes DNA or RNA"
    elif character in "-.":
        advice = "if this is an alignment, remove its gaps"
    elif character in "()":
        advice = "remove the lines of structure"
    elif re.match(f"3{_PRIME}".encode(), excerpt):
        advice = "write each sequence from 5' to 3', under a header of its own"
    elif character.isdigit():
        advice = "remove position numbers and quality scores"
    elif character == "\0":
        advice = "the file may be damaged"
    else:
        advice = _other_format(excerpt) or "a sequence holds only IUPAC nucleotide codes"
    return f"{character!r} is not a base; {advice}"
