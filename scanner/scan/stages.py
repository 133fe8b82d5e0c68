"""The stages, as each hands out its work. Each spends more on fewer candidates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scanner.evidence.reads.index import Reads
from scanner.evidence.scorer import CANDIDATE, terms_for
from scanner.evidence.tandem import Tandem
from scanner.evidence.term import Candidates, Inputs
from scanner.folding import Hairpin
from scanner.genome.pieces import Part
from scanner.genome.regions import Span
from scanner.models.model import Model
from scanner.parallel.executors import Executor
from scanner.progress import Progress, silent
from scanner.scan.chunks import Search, chunks, widened
from scanner.scan.fold import BATCH, Calls, batches, classify_batch, fold_whole
from scanner.scan.proposals import propose
from scanner.scan.settings import Settings
from scanner.scan.shortlist import distinct, hopeful, promising
from scanner.scan.sources.windows import CHUNK_STEPS, with_centres
from scanner.sequences import N

# nt. A hit's score rests on its neighbours, and whether they are folded rests on theirs.
REGION_MARGIN = 6400


@dataclass(frozen=True)
class Stages:
    """The stages that read one part of the genome with one clade's model, and hand out work."""

    part: Part
    model: Model
    clade: str
    settings: Settings
    executor: Executor
    regions: list[Span] | None = None
    reads: Reads | None = None
    progress: Progress = silent

    def propose(self) -> Candidates:
        """The candidates of every source, in order of start."""
        genome, settings, search = self.part.genome, self.settings, self.search
        spans = (
            [(0, genome.size)] if self.regions is None else _with_overhangs(self.part, self.regions)
        )
        spans = widened(
            spans, search.window // 2 if settings.exhaustive else REGION_MARGIN, genome.size
        )
        size = CHUNK_STEPS * settings.step if settings.exhaustive else settings.chunk_size
        pieces = chunks(self.part, spans, size, search.margin, self.reads)
        if settings.exhaustive:
            pieces = (with_centres(self.part, piece, settings.step) for piece in pieces)
        count = sum(1 for _ in self.part.pieces(spans, size, search.margin))
        tasks = ((search, piece) for piece in pieces)
        # A mammal's table takes 0.6 GB, so it grows and is sorted in place.
        table = bytearray()
        for own in self._run("Scanning", propose, tasks, count):
            table += own.tobytes()
        candidates = np.frombuffer(table, CANDIDATE)
        keys = ("gate", "allele", "reverse", "end", "start")  # so that chunk borders leave no trace
        order = np.lexsort([candidates[key] for key in keys])
        for column in CANDIDATE.names or ():
            candidates[column] = candidates[column][order]
        return candidates

    def shortlist(self, candidates: Candidates) -> Candidates:
        """Measure what needs the whole input, and keep what is worth a fold."""
        for term in sorted(terms_for(self.inputs), key=lambda term: term.costly):
            if term.costly and not self.settings.exhaustive:
                candidates = hopeful(candidates, self.inputs)
            term.measure(candidates, self.inputs)
        candidates = distinct(candidates, self.inputs)
        return candidates if self.settings.exhaustive else promising(candidates, self.inputs)

    def classify(self, candidates: Candidates) -> Calls:
        """Long hairpins still lack their structures: see `completed`."""
        tasks = ((self.search, batch) for batch in batches(candidates, self.inputs))
        calls = Calls.joined(
            list(self._run("Folding", classify_batch, tasks, -(-len(candidates) // BATCH)))
        )
        for term in terms_for(self.inputs):
            term.measure_again(calls.candidates, self.inputs)
        return calls

    def completed(self, hairpins: Sequence[Hairpin]) -> list[Hairpin]:
        whole = self._whole
        long = list(dict.fromkeys(x for x in hairpins if not x.structure and x not in whole))
        folded = self._run("Folding long hairpins", fold_whole, long, len(long))
        whole.update(zip(long, folded, strict=True))
        return [whole.get(x, x) for x in hairpins]

    @cached_property
    def _whole(self) -> dict[Hairpin, Hairpin]:
        return {}

    @cached_property
    def search(self) -> Search:
        geometry, window = self.model.of(self.clade).geometry, self.settings.window
        return Search(
            self.clade, self.part.bases, window or geometry.window, window or geometry.longest
        )

    @cached_property
    def inputs(self) -> Inputs:
        part, model = self.part, self.search.model_in(self.model)
        scanned = part.bases if self.regions is None else part.bases_in(self.regions)
        return Inputs(part, model, scanned, self.reads, self.executor.threads)

    def _run(
        self, name: str, work: Callable[..., Any], tasks: Iterable[Any], count: int
    ) -> Iterator[Any]:
        for done, result in enumerate(self.executor.map(work, tasks), 1):
            self.progress(name, done, count)
            yield result


def warm_up(model: Model) -> None:
    """Load what every scan needs, while the genome is still being read."""
    Tandem(np.full(1, N, np.uint8))


def _with_overhangs(part: Part, regions: list[Span]) -> list[Span]:
    """A hairpin near a circle's start is scored in the copy of that start."""
    genome, records = (
        part.genome,
        np.unique(part.records_of(np.array([start for start, _ in regions], int))),
    )
    circles = records[genome.circular[records]]
    ends = (genome.offsets + genome.lengths)[circles], (genome.offsets + genome.extents)[circles]
    return [*regions, *np.transpose(ends).tolist()]
