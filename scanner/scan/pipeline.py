"""The scan, stage by stage. Each stage spends more on fewer candidates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from scanner import __version__
from scanner.evidence.reads.index import Reads, place_reads
from scanner.evidence.scorer import CANDIDATE, terms_for
from scanner.evidence.tandem import Tandem
from scanner.evidence.term import Candidates, Inputs
from scanner.genome.pieces import Part, cut
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs, Scan
from scanner.models.model import Model
from scanner.parallel.executors import Executor
from scanner.progress import Progress, silent
from scanner.scan.chunks import Search, chunks, widened
from scanner.scan.clades import assign_clades
from scanner.scan.fold import BATCH, Calls, batches, classify_batch
from scanner.scan.proposals import propose
from scanner.scan.ranking import Scored, default_min_score, rank, score
from scanner.scan.settings import Settings
from scanner.scan.shortlist import distinct, promising
from scanner.scan.sources.windows import CHUNK_STEPS, with_centres
from scanner.sequences import N

if TYPE_CHECKING:
    from scanner.formats.libraries import Library

# nt. A hit's score rests on its neighbours, and whether they are folded rests on theirs.
REGION_MARGIN = 6400


def scan_genome(
    genome: Genome,
    model: Model,
    settings: Settings,
    executor: Executor,
    regions: list[Span] | None = None,
    libraries: Sequence["Library"] = (),
    progress: Progress = silent,
) -> Scan:
    """Every call in the genome, or in the regions of its spool, before any cut-off."""
    whole = Part.whole(genome)
    reads = place_reads(libraries, whole, executor.threads, progress) if libraries else None
    assignments = assign_clades(genome, model, settings.clade, executor.threads)
    scored: list[Scored] = []
    for x in assignments:
        # Scores rest on the whole input, so one that is quick to scan is scanned whole.
        quick = genome.bases < model.animal.limits.small_input and not settings.exhaustive
        stages = Stages(
            x.part, model, x.model, settings, executor, None if quick else regions, reads, progress
        )
        calls = stages.classify(stages.shortlist(stages.propose()))
        scored += score(calls, stages.inputs, x.clade)
    bases, clades = (
        whole.bases if regions is None else whole.bases_in(regions),
        [x.clade for x in assignments],
    )
    one_kingdom = clades in (["animal"], ["plant"])
    return Scan(
        hits=rank(scored, genome, regions, settings.skip_masked),
        version=__version__,
        model=model.name,
        clade="+".join(clades),
        bases=bases,
        lengths=dict(zip(genome.names, genome.lengths.tolist(), strict=True)),
        cutoffs=Cutoffs(),
        default_min_score=default_min_score([model.of(x.model) for x in assignments], bases),
        conserved_families=model.of(*clades).families.conserved if one_kingdom else (),
        regions=tuple(_named(genome, regions or [])),
        libraries=reads.libraries if reads else (),
        circular=tuple(compress(genome.names, genome.circular)),
        weights=model.checksum,
    )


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
            pieces = (with_centres(genome, piece, settings.step) for piece in pieces)
        count = sum(1 for _ in cut(spans, size))
        tasks = ((search, piece) for piece in pieces)
        candidates = np.concatenate(
            [np.zeros(0, CANDIDATE), *self._run("Scanning", propose, tasks, count)]
        )
        keys = ("gate", "allele", "reverse", "end", "start")  # so that chunk borders leave no trace
        return candidates[np.lexsort([candidates[key] for key in keys])]

    def shortlist(self, candidates: Candidates) -> Candidates:
        """Measure what needs the whole input, and keep what is worth a fold."""
        for term in terms_for(self.inputs):
            term.measure(candidates, self.inputs)
        candidates = distinct(candidates, self.inputs)
        return candidates if self.settings.exhaustive else promising(candidates, self.inputs)

    def classify(self, candidates: Candidates) -> Calls:
        tasks = ((self.search, batch) for batch in batches(candidates, self.inputs))
        calls = Calls.joined(
            self._run("Folding", classify_batch, tasks, -(-len(candidates) // BATCH))
        )
        for term in terms_for(self.inputs):
            term.measure_again(calls.candidates, self.inputs)
        return calls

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

    def _run(self, name: str, work: Callable[..., Any], tasks: Iterable[Any], count: int) -> list:
        results = []
        for result in self.executor.map(work, tasks):
            results.append(result)
            self.progress(name, len(results), count)
        return results


def warm_up(model: Model) -> None:
    """Load what every scan needs, while the genome is still being read."""
    import scanner.models.stem.network  # noqa: F401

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


def _named(genome: Genome, regions: list[Span]) -> Iterator[tuple[str, int, int]]:
    for start, end in regions:
        while start < end:
            record, position = genome.locate(start)
            length = min(end - start, int(genome.lengths[record]) - position)
            yield genome.names[record], position, position + length
            start += length + 1 + int(genome.extents[record] - genome.lengths[record])
