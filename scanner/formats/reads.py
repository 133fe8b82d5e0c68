"""Small-RNA reads, from sorted and indexed BAM files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from scanner.errors import DataError, UsageError
from scanner.formats.names import examples, match_names
from scanner.hits import Hit

if TYPE_CHECKING:
    from pysam import AlignmentFile

READ_LENGTHS = range(18, 27)  # nt aligned; Dicer's products, and not most piRNAs
_SKIPPED_FLAGS = 0x4 | 0x200 | 0x800  # unmapped, failed quality control, supplementary
_COLLAPSED = re.compile(r"_x(\d{1,12})$")  # miRDeep2's mark of how many reads a record stands for

# How many reads have each span. Spans count from the hit's 5' end, and may reach outside it.
Pile = Counter[tuple[int, int]]


def check_reads(paths: Sequence[str | Path], lengths: dict[str, int]) -> None:
    """Raise unless each file is an indexed BAM of the assembly with these sequence lengths."""
    seen = set()
    for path in paths:
        with _open_bam(path) as bam:
            _reference_names(bam, path, lengths)
        if Path(path).resolve() in seen:
            raise UsageError(f"{path} is given twice, so its reads would count twice")
        seen.add(Path(path).resolve())


def read_piles(path: str | Path, hits: Sequence[Hit], lengths: dict[str, int]) -> Iterator[Pile]:
    """For each hit in turn, the reads that overlap it on its strand."""
    with _open_bam(path) as bam:
        references = _reference_names(bam, path, lengths)
        for hit in hits:
            yield _pile(bam, references[hit.seqid], hit) if hit.seqid in references else Pile()


def _pile(bam: "AlignmentFile", reference: str, hit: Hit) -> Pile:
    pile = Pile()
    reverse = hit.strand == "-"
    for read in bam.fetch(reference, hit.start, hit.end):
        # The second read of a pair is the same molecule again.
        if read.flag & _SKIPPED_FLAGS or read.is_reverse != reverse or read.is_read2:
            continue
        start, end = read.reference_start, read.reference_end
        if end is None or end - start not in READ_LENGTHS:
            continue
        collapsed = _COLLAPSED.search(read.query_name or "")
        span = (hit.end - end, hit.end - start) if reverse else (start - hit.start, end - hit.start)
        pile[span] += int(collapsed[1]) if collapsed else 1
    return +pile


@contextmanager
def _open_bam(path: str | Path) -> Iterator["AlignmentFile"]:
    import pysam

    if not Path(path).is_file():
        raise DataError(f"cannot read {path}: no such file (reads must be a BAM file on disk)")
    verbosity = pysam.set_verbosity(0)  # htslib would print each error a second time
    advice = "convert it with `samtools sort -o reads.bam`, then `samtools index reads.bam`"
    try:
        with pysam.AlignmentFile(str(Path(path).absolute()), check_sq=False) as bam:
            if not bam.is_bam:
                raise DataError(f"{path} is not BAM; align it if need be, {advice}")
            if not bam.nreferences:
                raise DataError(f"{path} holds unaligned reads; align them to the genome first")
            if not bam.has_index():
                raise DataError(f"{path} has no index; sort it, and run `samtools index {path}`")
            yield bam
    except (OSError, ValueError) as error:
        raise DataError(
            f"cannot read {path} as BAM: {error}. If it has changed, index it again"
        ) from None
    finally:
        pysam.set_verbosity(verbosity)


def _reference_names(
    bam: "AlignmentFile", path: str | Path, lengths: dict[str, int]
) -> dict[str, str]:
    """The BAM's name for each sequence that it shares with the genome."""
    # Some aligners keep the whole FASTA header as the name.
    whole_names = {name.split(" ")[0]: name for name in bam.references}
    matches = match_names(lengths, whole_names)
    references = {name: whole_names[match] for name, match in matches.items()}
    if not references:
        raise DataError(
            f"{path} was aligned to another assembly: it has {examples(whole_names)} and the "
            f"genome has {examples(lengths)}. Align the reads to this genome"
        )
    for name, reference in references.items():
        length = bam.get_reference_length(reference)
        if length != lengths[name]:
            raise DataError(
                f"{path} was aligned to another assembly: {name} has {length:,} bases there and "
                f"{lengths[name]:,} in the genome. Align the reads to this genome"
            )
    return references
