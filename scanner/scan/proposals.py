"""A chunk's candidates. This is one pure function, so any executor gives the same bytes."""

from collections.abc import Callable

import numpy as np

from scanner.evidence.scorer import CANDIDATE, TERMS, Scorer
from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel, Model
from scanner.scan.chunks import Chunk, Search, Strand
from scanner.scan.sources.families import from_families
from scanner.scan.sources.reads import from_reads
from scanner.scan.sources.stems import from_stems
from scanner.scan.sources.windows import from_windows
from scanner.sequences import N, reverse_complement

Source = Callable[[CladeModel, Strand], Candidates]

SOURCES: tuple[Source, ...] = (from_stems, from_families, from_reads)


def propose(model: Model, task: tuple[Search, Chunk]) -> Candidates:
    """The candidates of both strands that the evidence yet to come could make worth a fold."""
    search, chunk = task
    clade, unsure = search.model_in(model), chunk.unsure()
    tables = [_on_both_strands(clade, search, chunk)]
    for piece in chunk.around_unsure():
        table = _on_both_strands(clade, search, piece)
        table["allele"] = 1
        tables.append(
            table[unsure.searchsorted(table["start"]) < unsure.searchsorted(table["end"])]
        )
    candidates = np.concatenate(tables)
    if chunk.centres:
        return candidates
    return candidates[Scorer(clade.screen).best_case(candidates) >= clade.limits.fold]


def _on_both_strands(model: CladeModel, search: Search, chunk: Chunk) -> Candidates:
    if chunk.codes.min() == N:
        return np.zeros(0, CANDIDATE)
    tables, size = [], len(chunk.codes)
    for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
        strand = Strand.of(chunk, search, bool(reverse), codes)
        for source in (from_windows,) if chunk.centres else SOURCES:
            tables.append(table := source(model, strand))
            if reverse:
                table["start"], table["end"] = size - table["end"], size - table["start"]
                table["reverse"] = True
    candidates = np.concatenate(tables)
    for term in TERMS:
        term.measure_chunk(candidates, chunk.codes, chunk.tandem)
    candidates["start"] += chunk.origin
    candidates["end"] += chunk.origin
    return candidates
