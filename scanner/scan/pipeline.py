"""The scan, stage by stage. Each stage spends more on fewer candidates."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scanner import __version__
from scanner.evidence.scorer import CANDIDATE, TERMS
from scanner.evidence.tandem import Tandem
from scanner.evidence.term import Candidates, Inputs
from scanner.genome.pieces import cut
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs, Scan
from scanner.models.model import Model
from scanner.parallel.executors import Executor
from scanner.progress import Progress, silent
from scanner.scan.chunks import Search, chunks, widened
from scanner.scan.clades import choose_clades
from scanner.scan.fold import BATCH, Calls, batches, classify_batch
from scanner.scan.proposals import propose
from scanner.scan.ranking import Scored, default_min_score, rank, score
from scanner.scan.settings import Settings
from scanner.scan.shortlist import distinct, promising
from scanner.scan.sources.windows import CHUNK_STEPS, with_centres
from scanner.sequences import N

# nt. A hit's score rests on its neighbours, and whether they are folded rests on theirs.
REGION_MARGIN = 6400


def scan_genome(
    genome: Genome,
    model: Model,
    settings: Settings,
    executor: Executor,
    regions: list[Span] | None = None,
    progress: Progress = silent,
) -> Scan:
    """Every call in the genome, or in the regions of its spool, before any cut-off."""
    stages = Stages(genome, model, settings, executor, regions, progress)
    bases = genome.bases if regions is None else _bases_in(genome, regions)
    gated = choose_clades(genome, model, settings.clade, bases, stages.gate)
    scored: list[Scored] = []
    for clade, candidates in gated.items():
        calls = stages.classify(clade, stages.shortlist(clade, candidates))
        scored += score(calls, stages.inputs(clade))
    return Scan(
        hits=rank(scored, genome, regions, settings.skip_masked),
        version=__version__,
        model=model.name,
        clade="+".join(gated),
        bases=bases,
        lengths=dict(zip(genome.names, genome.lengths.tolist(), strict=True)),
        cutoffs=Cutoffs(),
        default_min_score=default_min_score([model.of(x) for x in gated], bases),
        conserved_families=model.of(*gated).families.conserved if _one_kingdom(gated) else (),
        regions=tuple(_named(genome, regions or [])),
    )


@dataclass(frozen=True)
class Stages:
    """The stages that read the genome and hand out work."""

    genome: Genome
    model: Model
    settings: Settings
    executor: Executor
    regions: list[Span] | None = None
    progress: Progress = silent

    def gate(self, clade: str) -> Candidates:
        """Sweep and gate, or fold every window."""
        genome, settings, search = self.genome, self.settings, self._search(clade)
        spans = [(0, genome.size)] if self.regions is None else self.regions
        spans = widened(
            spans, search.window // 2 if settings.exhaustive else REGION_MARGIN, genome.size
        )
        size = CHUNK_STEPS * settings.step if settings.exhaustive else settings.chunk_size
        pieces = chunks(genome, spans, size, search.window)
        count = sum(1 for _ in cut(spans, size))
        if settings.exhaustive:
            pieces = (with_centres(genome, piece, settings.step) for piece in pieces)
        found = self._run("Scanning", propose, ((search, piece) for piece in pieces), count)
        return distinct(self.model.of(clade), np.concatenate([np.zeros(0, CANDIDATE), *found]))

    def shortlist(self, clade: str, candidates: Candidates) -> Candidates:
        """Measure what needs the whole input, and keep what is worth a fold."""
        for term in TERMS:
            term.measure(candidates, self.inputs(clade))
        return candidates if self.settings.exhaustive else promising(candidates, self.inputs(clade))

    def inputs(self, clade: str) -> Inputs:
        return Inputs(self.genome, self.model.of(clade), self.executor.threads)

    def classify(self, clade: str, candidates: Candidates) -> list[Calls]:
        tasks = ((self._search(clade), *batch) for batch in batches(self.genome, candidates))
        return self._run("Folding", classify_batch, tasks, -(-len(candidates) // BATCH))

    def _search(self, clade: str) -> Search:
        return Search(clade, self.settings.window or self.model.of(clade).geometry.window)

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


def _one_kingdom(clades: Iterable[str]) -> bool:
    return list(clades) in (["animal"], ["plant"])


def _bases_in(genome: Genome, regions: list[Span]) -> int:
    return sum(int(np.sum(genome.codes(*span) != N)) for span in cut(regions, 1 << 20))


def _named(genome: Genome, regions: list[Span]) -> Iterator[tuple[str, int, int]]:
    for start, end in regions:
        while start < end:
            record, position = genome.locate(start)
            length = min(end - start, int(genome.lengths[record]) - position)
            yield genome.names[record], position, position + length
            start += length + 1
