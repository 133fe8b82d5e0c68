"""Configure a scanner once, and give it genomes."""

import logging
from collections.abc import Iterable
from pathlib import Path

from scanner.api.results import Result
from scanner.api.sources import Source, open_source
from scanner.cutoffs import apply_cutoffs, or_default, overlay, valid_cutoffs
from scanner.errors import UsageError
from scanner.formats.profiles import load_profile
from scanner.genome.regions import resolve_regions
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs
from scanner.models.files import DEFAULT_MODEL, load_model
from scanner.parallel.executors import PARALLEL_BASES, UNASKED_BASES, Executor, open_executor
from scanner.progress import Progress, silent
from scanner.scan.pipeline import scan_genome, warm_up
from scanner.scan.settings import CLADES, WINDOW_LIMITS, Settings

log = logging.getLogger(__name__)


class Scanner:
    """Finds miRNA precursors. The arguments are the options of `mirscan scan`.

    An argument beats the profile, which beats the default. The model is loaded here, once.
    """

    def __init__(
        self,
        *,
        clade: str | None = None,
        model: str | Path | None = None,
        profile: str | Path | None = None,
        min_score: float | None = None,
        max_mfe: float | None = None,
        top: int | None = None,
        window: int | None = None,
        exhaustive: bool = False,
        step: int = Settings.step,
        skip_masked: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.cutoffs = valid_cutoffs(Cutoffs(min_score, max_mfe, top))
        tuned = None if profile is None else load_profile(profile)
        if tuned:
            self.cutoffs = overlay(self.cutoffs, tuned.cutoffs)
            clade, model = clade or tuned.clade, model or tuned.model
        self.settings = Settings(
            clade=clade or Settings.clade,
            window=window,
            exhaustive=exhaustive,
            step=step,
            skip_masked=skip_masked,
        )
        _check(self.settings)
        self.model = load_model(model or DEFAULT_MODEL)
        if tuned and tuned.model != self.model.name:
            log.warning(f"{profile} was tuned for the model {tuned.model}, not {self.model.name}")
        self.threads = threads
        self.scheduler = scheduler
        self.workers = 0  # local processes that the last scan started

    def scan(
        self,
        source: Source,
        *,
        regions: str | Path | Iterable[str | Path] = (),
        reads: str | Path | Iterable[str | Path] = (),
        progress: Progress = silent,
    ) -> Result:
        """Scan a path or several, a sequence, a record or several, or a dict of sequences.

        `regions` are as for `--region`, and `reads` are indexed BAM files.
        """
        specs, libraries = _listed(regions), _listed(reads)
        self.workers = 0
        with open_executor(self.model, self.threads, self.scheduler) as executor:

            def reading(task: str, done: int, total: int | None) -> None:
                if not specs:  # the workers get ready while the rest is read
                    self._expect(done, executor)
                progress(task, done, total)

            with open_source(source, reading) as genome:
                spans = resolve_regions(specs, genome) if specs else None
                if libraries:
                    _check_reads(libraries, genome)
                self._expect(genome.size if spans is None else _total(spans), executor)
                scan = scan_genome(genome, self.model, self.settings, executor, spans, progress)
        scan = apply_cutoffs(scan, or_default(self.cutoffs, scan))
        if libraries:
            from scanner.scan.support import add_support

            scan = add_support(scan, libraries)
        return Result.of(scan)

    def _expect(self, bases: int, executor: Executor) -> None:
        """Start workers if this many bases are worth it."""
        if bases > (PARALLEL_BASES if self.threads else UNASKED_BASES) or self.settings.exhaustive:
            executor.scale_up(warm_up)
            if self.scheduler is None and executor.threads > 1:
                self.workers = executor.threads


def _check(settings: Settings) -> None:
    shortest, longest = WINDOW_LIMITS
    if settings.clade not in CLADES:
        raise UsageError(f"the clade must be one of {', '.join(CLADES)}, not {settings.clade}")
    if settings.window is not None and not shortest <= settings.window <= longest:
        raise UsageError(f"the window must be {shortest} to {longest} nt, not {settings.window}")
    if settings.step < 1:
        raise UsageError(f"the step must be at least 1 nt, not {settings.step}")


def _check_reads(libraries: list[str], genome: Genome) -> None:
    from scanner.formats.reads import check_reads

    check_reads(libraries, dict(zip(genome.names, genome.lengths.tolist(), strict=True)))


def _listed(names: str | Path | Iterable[str | Path]) -> list[str]:
    return [str(names)] if isinstance(names, str | Path) else [str(name) for name in names]


def _total(spans: list[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)
