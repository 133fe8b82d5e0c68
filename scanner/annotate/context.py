"""Say where each hit lies among a genome's genes."""

import logging
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scanner.annotate.transcripts import (
    CDS,
    GENE,
    INTRON,
    NCRNA,
    UTR,
    Surroundings,
    Transcript,
    role_of,
)
from scanner.errors import DataError
from scanner.evaluate.matching import SPARE_LENGTH
from scanner.formats.names import examples, match_names, name_matcher, none_in_common
from scanner.formats.rows import Rows
from scanner.formats.text import label
from scanner.hits import Hit, Scan

INTERGENIC = "intergenic"
# Where a hit touches several, the first is given. Any other kind of RNA ranks as NCRNA.
PRECEDENCE = (CDS, UTR, NCRNA, INTRON, GENE)

Place = tuple[int, int, int]  # a hit's start and end, and its number in the scan

log = logging.getLogger(__name__)


def add_context(scan: Scan, path: str | Path) -> tuple[Hit, ...]:
    """The hits, with their `context` and `host_gene` by the genes in a GFF3, GTF or BED."""
    places = _places(scan)
    found: dict[int, list[tuple[int, bool, str, str]]] = defaultdict(list)
    annotated = set()
    for seqid, surroundings in _read(path, scan, places):
        annotated.add(seqid)
        own = places.get(seqid, [])
        longest = max((end - start for start, end, _ in own), default=0)
        for transcript in surroundings.transcripts():
            first, last = (
                bisect_left(own, (x,)) for x in (transcript.start - longest, transcript.end)
            )
            for start, end, number in own[first:last]:
                if end > transcript.start:
                    found[number] += _contexts(scan.hits[number], start, end, transcript)
    if bare := [hit.seqid for hit in scan.hits if hit.seqid not in annotated]:
        log.warning(
            f"{label(path)} has no gene on the sequences of {len(bare):,} of the hits "
            f"({examples(dict.fromkeys(bare))}), so those are {INTERGENIC}"
        )
    best = (min(found[n], default=(0, False, INTERGENIC, "")) for n in range(len(scan.hits)))
    return tuple(
        replace(hit, context=context, host_gene=gene or None)
        for hit, (_, _, context, gene) in zip(scan.hits, best, strict=True)
    )


def _places(scan: Scan) -> dict[str, list[Place]]:
    """In order. A hit or a gene may run past a circle's end, so a hit stands a turn away too."""
    places = defaultdict(list)
    circular = set(scan.circular)
    for number, hit in enumerate(scan.hits):
        length = scan.lengths[hit.seqid]
        for turn in (-length, 0, length) if hit.seqid in circular else (0,):
            places[hit.seqid].append((hit.start + turn, hit.end + turn, number))
    return {seqid: sorted(own) for seqid, own in places.items()}


def _contexts(
    hit: Hit, start: int, end: int, transcript: Transcript
) -> Iterator[tuple[int, bool, str, str]]:
    """Each context that the transcript gives, after the keys that rank it, with the gene."""
    kinds = {kind for a, b, kind in transcript.parts if a < end and start < b}
    antisense = transcript.strand not in (hit.strand, ".")
    # BED cannot say that a row is a miRNA's, but a recognised miRNA is not its own host.
    is_hairpin = transcript.end - transcript.start <= 2 * (end - start) + SPARE_LENGTH
    if is_hairpin and kinds <= {NCRNA} and (hit.known or hit.family):
        return
    sense = "" if transcript.strand == "." else ":antisense" if antisense else ":sense"
    for kind in kinds or {transcript.between}:
        rank = PRECEDENCE.index(kind if kind in PRECEDENCE else NCRNA)
        yield rank, antisense, kind + sense, transcript.gene


def _read(
    path: str | Path, scan: Scan, places: dict[str, list[Place]]
) -> list[tuple[str, Surroundings]]:
    """What lies around the hits on each sequence that has genes, by the scan's name for it."""
    rows, target_of = Rows(path, scan.lengths), name_matcher(scan.lengths)
    sequences: dict[str, Surroundings] = {}
    ends: dict[str, int] = defaultdict(int)
    seqid, add, furthest = "", None, 0
    for row in rows:
        name, _, end, _, kind, _, _ = row
        if not (role := role_of(kind)):
            continue
        if name != seqid:
            seqid = name
            names = (seqid, *rows.aliases.get(seqid, ()))
            own = places.get(next(filter(None, map(target_of, names)), ""), ())
            if own and seqid not in sequences:
                sequences[seqid] = Surroundings([x[:2] for x in own])
            add = sequences[seqid].add if own else None
            furthest = ends[seqid]
        if end > furthest:
            ends[seqid] = furthest = end
        if add:
            try:
                add(row, role)
            except ValueError as error:
                raise rows.error(row.line, error) from None
    rows.refuse_mistyped(role_of)
    matches = match_names(ends, scan.lengths, rows.aliases)
    _check_assembly(label(path), scan, ends, matches, set(rows.header.circular))
    return [(matches[x], surroundings) for x, surroundings in sequences.items() if x in matches]


def _check_assembly(
    source: str, scan: Scan, ends: dict[str, int], matches: dict[str, str], circular: set[str]
) -> None:
    if not ends:
        raise DataError(f"{source} has no gene, transcript, exon or CDS")
    if not matches:
        raise none_in_common(source, ends, scan.lengths)
    circular |= set(scan.circular)
    for name, target in matches.items():
        length = scan.lengths[target] if circular.isdisjoint((name, target)) else math.inf
        if ends[name] > length:
            raise DataError(
                f"{source} is of another assembly: a gene on {name} ends at {ends[name]:,}, "
                f"and the scanned {target} has {length:,} bases"
            )
