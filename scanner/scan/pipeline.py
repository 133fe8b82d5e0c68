"""The scan, from a genome to its ranked hits."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING

from scanner import __version__
from scanner.evidence.reads.index import place_reads
from scanner.genome.pieces import Part
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs, Scan
from scanner.models.model import Model
from scanner.parallel.executors import Executor
from scanner.progress import Progress, silent
from scanner.scan.clades import assign_clades
from scanner.scan.ranking import Scored, default_min_score, rank
from scanner.scan.rounds import in_rounds
from scanner.scan.settings import Settings
from scanner.scan.stages import Stages

if TYPE_CHECKING:
    from scanner.formats.libraries import Library


def scan_genome(
    genome: Genome,
    model: Model,
    settings: Settings,
    executor: Executor,
    regions: list[Span] | None = None,
    libraries: Sequence["Library"] = (),
    progress: Progress = silent,
    min_score: float | None = 0,
) -> Scan:
    """The calls in the genome, or in the regions of its spool, before any cut-off.

    Those below `min_score`, which with None is the default, may be missing.
    """
    whole = Part.whole(genome)
    reads = place_reads(libraries, whole, executor.threads, progress) if libraries else None
    assignments = assign_clades(genome, model, settings.clade, executor.threads)
    bases = whole.bases if regions is None else whole.bases_in(regions)
    clades, models = [x.clade for x in assignments], [model.of(x.model) for x in assignments]
    default = default_min_score(models, bases)
    # Scores rest on the whole input, so one that is quick to scan is scanned whole.
    quick = genome.bases < model.animal.limits.small_input and not settings.exhaustive
    # The first round of folds reaches down to this score. An exhaustive scan has no other.
    border = (
        0 if settings.exhaustive else default_min_score(models, whole.bases if quick else bases)
    )
    least = default if min_score is None else min_score
    scored: list[Scored] = []
    for x in assignments:
        stages = Stages(
            x.part, model, x.model, settings, executor, None if quick else regions, reads, progress
        )
        listed = stages.shortlist(stages.propose())
        scored += in_rounds(listed, stages, x.clade, border, least)
    one_kingdom = clades in (["animal"], ["plant"])
    return Scan(
        hits=rank(scored, genome, regions, settings.skip_masked),
        version=__version__,
        model=model.name,
        clade="+".join(clades),
        bases=bases,
        lengths=dict(zip(genome.names, genome.lengths.tolist(), strict=True)),
        cutoffs=Cutoffs(),
        default_min_score=default,
        conserved_families=model.of(*clades).families.conserved if one_kingdom else (),
        regions=tuple(_named(genome, regions or [])),
        libraries=reads.libraries if reads else (),
        circular=tuple(compress(genome.names, genome.circular)),
        weights=model.checksum,
    )


def _named(genome: Genome, regions: list[Span]) -> Iterator[tuple[str, int, int]]:
    for start, end in regions:
        while start < end:
            record, position = genome.locate(start)
            length = min(end - start, int(genome.lengths[record]) - position)
            yield genome.names[record], position, position + length
            start += length + 1 + int(genome.extents[record] - genome.lengths[record])
