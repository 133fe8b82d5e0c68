"""Tell the hits that are known genes from those that are new."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

from scanner.annotate.naming import species_of
from scanner.annotate.nearest import nearest
from scanner.errors import DataError
from scanner.evaluate.known import (
    ENOUGH_TO_TELL,
    LEAST_FOUND,
    LONGEST_HAIRPIN,
    MOST_HAIRPINS,
    Note,
    place_known,
)
from scanner.evaluate.matching import SHORTEST_HAIRPIN, covered_loci
from scanner.formats.annotations import FastaGiven, Locus, locus_of, read_annotation
from scanner.formats.fasta import read_records
from scanner.formats.fields import mature_name
from scanner.formats.text import label
from scanner.hits import Hit, Scan
from scanner.sequences import decode, encode, reverse_complement, to_dna

log = logging.getLogger(__name__)


@dataclass
class Known:
    """What the user's files hold."""

    loci: list[Locus] = field(default_factory=list)
    sequences: list[tuple[str, str]] = field(default_factory=list)  # named matures and hairpins
    names: set[str] = field(default_factory=set)  # of the species' genes, found or not


def read_known(paths: Iterable[str | Path], scan: Scan, note: Note) -> Known:
    known = Known()
    for path in paths:
        try:
            annotation = read_annotation(path, sequences=scan.lengths)
        except FastaGiven:
            records = _read_sequences(path)
            known.sequences += records
            hairpins = [x for x in records if len(x[1]) >= SHORTEST_HAIRPIN]
            loci = _locate(path, hairpins, scan, note, known.names) if hairpins else []
        else:
            known.names.update(_name(x) for x in annotation.loci)
            loci = place_known(annotation, path, scan.lengths, scan.series, note)
            _check_found(path, loci, scan)
        known.loci += loci
    return known


def add_known(scan: Scan, known: Known) -> tuple[tuple[Hit, ...], dict[str, str]]:
    """The hits with `known` or `nearest`, and by ID the names that the known ones keep."""
    hits = [replace(x, known=None, nearest=None) if x.known or x.nearest else x for x in scan.hits]
    calls = [locus_of(hit) for hit in hits]
    names = {}
    for number, indices in sorted(covered_loci(calls, known.loci).items()):
        hit = hits[number]
        locus = min((known.loci[i] for i in sorted(indices)), key=lambda x: _misfit(hit, x))
        name = _name(locus)
        hits[number] = replace(hit, known=name or str(replace(locus, name="")))
        if name:
            names[hit.id] = f"{name}-as" if _is_antisense(hit, locus) else name
    # A file of loci has no sequences, so the arms of the hits at its loci stand in for them.
    arms = [
        (mature_name(names[hit.id], arm.side), hit.mature(arm))
        for hit in hits
        if hit.id in names
        for arm in hit.arms
    ]
    own = scan.prefix.lower()
    sequences = sorted(
        known.sequences, key=lambda x: (len(x[1]) >= SHORTEST_HAIRPIN, species_of(x[0]) != own)
    )
    new = [number for number, hit in enumerate(hits) if not hit.known]
    for number, text in zip(new, nearest([hits[n] for n in new], sequences + arms), strict=True):
        if text:
            hits[number] = replace(hits[number], nearest=text)
    return tuple(hits), names


def _name(locus: Locus) -> str:
    """Without MirGeneDB's mark of a hairpin, or BED's of no name."""
    return "" if locus.name == "." else locus.name.removesuffix("_pre")


def _is_antisense(hit: Hit, locus: Locus) -> bool:
    return locus.strand not in (hit.strand, ".")


def _misfit(hit: Hit, locus: Locus) -> tuple[bool, bool, int]:
    """Of the loci that a hit covers, it is the one on its strand whose middle is closest."""
    distance = abs(hit.start + hit.end - locus.start - locus.end)
    return _is_antisense(hit, locus), not _name(locus), distance


def _check_found(path: str | Path, loci: list[Locus], scan: Scan) -> None:
    """Warn if the hits that are surely old genes are hardly ever at the file's loci."""
    sequences = {x.seqid for x in loci}
    calls = [locus_of(x) for x in scan.hits if x.family and x.score > 0.5 and x.seqid in sequences]
    found = len(covered_loci(calls, loci))
    possible = min(len(calls), len(loci))
    if possible >= ENOUGH_TO_TELL and found < LEAST_FOUND * possible:
        log.warning(
            f"only {found:,} of the {len(calls):,} hits in known families lie at a locus of "
            f"{label(path)}. Is it of another assembly?"
        )


def _read_sequences(path: str | Path) -> list[tuple[str, str]]:
    if not Path(path).is_file():
        raise DataError(f"{label(path)}: a FASTA of known miRNAs must be a file, not a pipe")
    records = []
    for name, sequence in read_records(path, LONGEST_HAIRPIN):
        records.append((name, to_dna(sequence.upper())))
        if len(records) > MOST_HAIRPINS:
            raise DataError(f"{path} has more than the limit of {MOST_HAIRPINS:,} sequences")
    if not any(sequence for _, sequence in records):
        raise DataError(f"{path} is empty: it has no known miRNA")
    return records


def _locate(
    path: str | Path, hairpins: Sequence[tuple[str, str]], scan: Scan, note: Note, names: set[str]
) -> list[Locus]:
    """The hits that are these hairpins. In a file of many species, only the scan's own count."""
    from scanner.evaluate.locating import locate_in_hits

    species = [species_of(name) for name, _ in hairpins]
    is_mixed = len(set(species) - {""}) > 1
    if is_mixed and scan.prefix:  # then the others need not be sought
        own_ones = [code in (scan.prefix.lower(), "") for code in species]
        hairpins, species = list(compress(hairpins, own_ones)), list(compress(species, own_ones))
    places = locate_in_hits(hairpins, scan.hits) if hairpins else []
    if is_mixed:
        found = Counter(x for x, loci in zip(species, places, strict=True) if x and loci)
        own = scan.prefix.lower() or max(found, key=found.__getitem__, default="")
        note(
            f"{path} holds several species: {species.count(own):,} hairpins of {own or 'none'} "
            "count as known, and the rest as relatives. --prefix chooses the species"
        )
    else:
        own = max(species)
    hits = {(hit.seqid, hit.start, hit.end): hit for hit in reversed(scan.hits)}
    loci: list[tuple[int, Locus]] = []
    for (name, sequence), code, found_at in zip(hairpins, species, places, strict=True):
        if code in (own, ""):
            names.add(name)
            loci += (_oriented(x, sequence, hits[x.seqid, x.start, x.end]) for x in found_at)
    return [locus for *_, locus in sorted(loci, key=lambda x: x[0])]


def _oriented(locus: Locus, hairpin: str, hit: Hit) -> tuple[int, Locus]:
    """The locus with the hairpin's strand, after a key that sorts a hit's best match first."""
    words = {hairpin[k : k + 12] for k in range(len(hairpin) - 11)}
    opposite = to_dna(decode(reverse_complement(encode(hit.sequence))))
    forward, reverse = (
        sum(x[k : k + 12] in words for k in range(len(x))) for x in (hit.sequence, opposite)
    )
    strand = hit.strand if forward >= reverse else "+-"[hit.strand == "+"]
    return -max(forward, reverse), replace(locus, strand=strand)
