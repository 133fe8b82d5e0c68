"""A chunk's candidates. This is one pure function, so any executor gives the same bytes."""

from collections.abc import Callable

import numpy as np

from scanner.evidence.scorer import TERMS, Scorer
from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel, Model
from scanner.scan.chunks import Chunk, Search, Strand
from scanner.scan.sources.stems import from_stems
from scanner.scan.sources.windows import from_windows
from scanner.sequences import reverse_complement

Source = Callable[[CladeModel, Strand], Candidates]

SOURCES: tuple[Source, ...] = (from_stems,)


def propose(model: Model, task: tuple[Search, Chunk]) -> Candidates:
    """The candidates of both strands that the evidence yet to come could make worth a fold."""
    search, chunk = task
    clade, size = model.of(search.clade), len(chunk.codes)
    tables = []
    for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
        strand = Strand(chunk, bool(reverse), codes, search.window)
        for source in (from_windows,) if chunk.centres else SOURCES:
            tables.append(table := source(clade, strand))
            if reverse:
                table["start"], table["end"] = size - table["end"], size - table["start"]
                table["reverse"] = True
    candidates = np.concatenate(tables)
    for term in TERMS:
        term.measure_chunk(candidates, chunk.codes)
    candidates["start"] += chunk.origin
    candidates["end"] += chunk.origin
    if chunk.centres:
        return candidates
    return candidates[Scorer(clade.screen).best_case(candidates) >= clade.limits.fold]
