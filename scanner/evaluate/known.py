"""A user's known miRNAs, placed on the sequences that were scanned."""

import logging
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from scanner.errors import DataError
from scanner.evaluate.matching import SHORTEST_HAIRPIN, LocusIndex, Verdicts
from scanner.formats.annotations import Annotation, FastaGiven, Locus, read_annotation
from scanner.formats.fasta import read_records
from scanner.formats.hairpin_rows import no_hairpin_among
from scanner.formats.names import examples, longest_possible, match_names, none_in_common
from scanner.hits import Hit, Series
from scanner.sequences import to_dna

if TYPE_CHECKING:
    from scanner.genome.spool import Genome

LONGEST_HAIRPIN = 5_000  # nt; the longest in miRBase has 2,354
LONGEST_TYPICAL = 1_000  # nt; a file whose median locus is longer holds something else
MOST_HAIRPINS = 200_000  # miRBase has 38,589 for all species
# A scan at --min-score 0 calls over half of miRBase's fly loci, and under 1% of random places.
LEAST_FOUND = 0.1
ENOUGH_TO_TELL = 10  # genes on one sequence

Note = Callable[[str], None]
# Each scanned sequence's length. It is None if only the name is known, and then others may exist.
Lengths = Mapping[str, int | None]
Regions = Sequence[tuple[str, int, int]]

log = logging.getLogger(__name__)


def load_known(
    path: str | Path,
    lengths: Lengths,
    genome: "Genome | None" = None,
    hits: Sequence[Hit] | None = None,
    regions: Regions = (),
    note: Note = log.info,
    series: Sequence[Series] = (),
) -> list[Locus]:
    """The genes of a GFF3, GTF or BED file, or of a FASTA of hairpins, one for each locus.

    Hairpins are sought in `genome`, or else in `hits`. Genes outside `regions`, if any were
    given, are left out. `note` is told what was changed. `series` were scanned besides `lengths`.
    """
    try:
        annotation = read_annotation(path, sequences=lengths)
    except FastaGiven:
        if genome is None and hits is None:
            raise
        loci = _locate(path, genome, hits or (), note)
    else:
        loci = place_known(annotation, path, lengths, series, note)
    genes = [x for x in loci if not x.neutral and x.length >= SHORTEST_HAIRPIN]
    neutral = [x for x in loci if x.neutral]
    if short := len(loci) - len(genes) - len(neutral):
        note(f"{path}: left out {short:,} loci under {SHORTEST_HAIRPIN} nt, which are no hairpins")
    if regions:
        inside = _within(genes, regions)
        note(f"{path}: {len(inside):,} of {len(genes):,} genes are in the scanned regions")
        genes = inside
    if not genes:
        raise DataError(f"{path} has no hairpin in what was scanned")
    merged = _merge(genes)
    if len(merged) < len(genes):
        note(f"{path}: genes that overlap count once, so {len(genes):,} are {len(merged):,} loci")
    return merged + neutral


def place_known(
    annotation: Annotation, path: str | Path, lengths: Lengths, series: Sequence[Series], note: Note
) -> list[Locus]:
    """Every hairpin of a file that lies on a scanned sequence, under the scan's name for it."""
    if annotation.types:
        raise DataError(f"{path}: {no_hairpin_among(annotation.types)}")
    _check_sizes([x.length for x in annotation.loci], path)
    return _place(annotation, path, lengths, series, note)


def load_ignored(
    path: str | Path, lengths: Lengths, note: Note = log.info, series: Sequence[Series] = ()
) -> list[Locus]:
    """Loci of any kind, where a call counts neither way."""
    annotation = read_annotation(path, any_type=True, sequences=lengths)
    return [replace(x, neutral=True) for x in _place(annotation, path, lengths, series, note)]


def misplaced(verdicts: Verdicts) -> str | None:
    """Why the genes seem to be of another assembly, if they do."""
    genes, found = verdicts.genes, verdicts.finder >= 0
    if found.sum() >= LEAST_FOUND * len(genes):
        return None
    missed = examples(str(x) for x, is_found in zip(genes, found, strict=True) if not is_found)
    return f"only {found.sum():,} of {len(genes):,} known genes have a hit (not {missed})"


def barren_sequences(verdicts: Verdicts) -> list[str]:
    """The sequences with many known genes and a hit on hardly any, as after a new assembly."""
    genes = Counter(x.seqid for x in verdicts.genes if x.seqid)
    found = Counter(x.seqid for x, i in zip(verdicts.genes, verdicts.finder, strict=True) if i >= 0)
    return [x for x, n in genes.items() if n >= ENOUGH_TO_TELL and found[x] < LEAST_FOUND * n]


def _check_sizes(sizes: Collection[int], path: str | Path) -> None:
    if not sizes:
        raise DataError(f"{path} is empty: it has no known miRNA")
    if max(sizes) < SHORTEST_HAIRPIN:
        raise DataError(
            f"{path} seems to hold mature miRNAs: none is over {max(sizes)} nt. Give their hairpins"
        )
    if median(sizes) > LONGEST_TYPICAL:
        raise DataError(
            f"{path} does not hold miRNA hairpins: its typical locus has {median(sizes):,.0f} nt"
        )


def _place(
    annotation: Annotation, path: str | Path, lengths: Lengths, series: Sequence[Series], note: Note
) -> list[Locus]:
    """Rename the loci's sequences to the scan's, and drop those on sequences that it lacks."""
    loci = annotation.loci
    if not loci or not lengths:
        return loci
    names = dict.fromkeys(x.seqid for x in loci)
    matches = match_names(names, lengths, annotation.aliases)
    room = {
        name: max(longest_possible(x, series) for x in (name, *annotation.aliases.get(name, ())))
        for name in names
        if name not in matches
    }
    unlisted = [x for x in loci if 0 < x.end <= room.get(x.seqid, 0)]
    if not matches and not unlisted:
        raise none_in_common(path, names, lengths)
    if renamed := [f"{old} to {new}" for old, new in matches.items() if old != new]:
        note(f"{path}: matched the sequence names {examples(renamed)}")
    placed = [replace(x, seqid=matches[x.seqid]) for x in loci if x.seqid in matches]
    circles = {matches.get(name) for name in annotation.header.circular}
    linear = (x for x in placed if x.seqid not in circles)
    if outside := [x for x in linear if x.end > (lengths[x.seqid] or x.end)]:
        first = outside[0]
        raise DataError(
            f"{path} is of another assembly: {len(outside):,} of its loci lie past the end of "
            f"their sequence, such as {first}, where {first.seqid} has "
            f"{lengths[first.seqid]:,} bases"
        )
    if unlisted:
        others = examples(dict.fromkeys(x.seqid for x in unlisted))
        note(f"{path}: {len(unlisted):,} loci are on short sequences with no hit ({others})")
        placed += unlisted
    if elsewhere := [x for x in loci if x.end > room.get(x.seqid, x.end)]:
        others = examples(dict.fromkeys(x.seqid for x in elsewhere))
        if None in lengths.values():
            note(f"{path}: {len(elsewhere):,} loci are on sequences with no hit ({others})")
            return placed + elsewhere
        note(f"{path}: left out {len(elsewhere):,} loci on sequences not scanned ({others})")
    return placed


def _within(genes: list[Locus], regions: Regions) -> list[Locus]:
    """The genes whose middle is in a region, and those with no place. Regions never overlap."""
    ordered = [("", 0, math.inf), *sorted(regions)]
    inside = []
    for gene in genes:
        middle = (gene.start + gene.end) // 2
        seqid, _, end = ordered[bisect_right(ordered, (gene.seqid, middle, math.inf)) - 1]
        if seqid == gene.seqid and middle < end:
            inside.append(gene)
    return inside


def _merge(genes: list[Locus]) -> list[Locus]:
    """Keep the shortest of genes that one call would cover: variants, and antisense pairs."""
    genes = sorted(dict.fromkeys(genes), key=lambda x: x.length)
    index = LocusIndex()
    kept: dict[Locus, Locus] = {}
    for gene in genes:
        same = min(index.covered_by(gene), key=lambda x: x.start, default=None)
        if same is None:
            index.add(gene)
            kept[gene] = gene
        else:
            first = kept[same]
            strand = first.strand if first.strand == gene.strand else "."
            kept[same] = replace(
                first, strand=strand, arm_starts=first.arm_starts | gene.arm_starts
            )
    return list(kept.values())


def _read_hairpins(path: str | Path) -> list[tuple[str, str]]:
    if not Path(path).is_file():
        raise DataError(f"{path}: a FASTA of known hairpins must be a file, not a pipe")
    names: dict[str, str] = {}  # by sequence
    for name, sequence in read_records(path, LONGEST_HAIRPIN):
        names.setdefault(to_dna(sequence.upper()), name)
        if len(names) > MOST_HAIRPINS:
            raise DataError(f"{path} has more than the limit of {MOST_HAIRPINS:,} hairpins")
    _check_sizes([len(x) for x in names], path)
    return [(name, x) for x, name in names.items() if len(x) >= SHORTEST_HAIRPIN]


def _locate(
    path: str | Path, genome: "Genome | None", hits: Sequence[Hit], note: Note
) -> list[Locus]:
    from scanner.evaluate.locating import (  # Numba is slow to import
        locate_in_genome,
        locate_in_hits,
    )

    records = _read_hairpins(path)
    places = locate_in_hits(records, hits) if genome is None else locate_in_genome(records, genome)
    lost = [record for record, loci in zip(records, places, strict=True) if not loci]
    where = "among the hits" if genome is None else "in the genome"
    names = examples(name for name, _ in lost)
    if len(lost) == len(records):
        raise DataError(f"{path}: no hairpin is {where} ({names}). Is it of another species?")
    message = f"{path}: located {len(records) - len(lost):,} of {len(records):,} distinct hairpins"
    message += f" {where}" + (f" (not {names})" if lost else "")
    loci = [locus for found in places for locus in found]
    if genome is None and lost:
        message += "; the rest count as missed, and only the genome can show if they are in it"
        # They get places that no call has, and that none of them shares.
        for number, (name, sequence) in enumerate(lost):
            start = number * LONGEST_HAIRPIN
            loci.append(Locus("", start, start + len(sequence), name=name))
    note(message)
    return loci
