"""Configure a scanner once, and give it genomes."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scanner.api.results import Result, warn_of_other_weights
from scanner.api.sources import Source, open_source
from scanner.arguments import whole_number
from scanner.cutoffs import apply_cutoffs, or_default, overlay, valid_cutoffs
from scanner.errors import UsageError
from scanner.formats.profiles import load_profile
from scanner.genome.regions import resolve_regions
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs, LibraryCounts
from scanner.models.files import DEFAULT_MODEL, load_model
from scanner.parallel.executors import (
    Executor,
    bases_for_all_workers,
    open_executor,
    valid_threads,
    workers_for,
)
from scanner.progress import Progress, silent
from scanner.scan.pipeline import scan_genome
from scanner.scan.settings import CLADES, STEP_LIMITS, WINDOW_LIMITS, Settings
from scanner.scan.stages import warm_up

log = logging.getLogger(__name__)

if TYPE_CHECKING:
    from scanner.formats.libraries import Library

EXHAUSTIVE_COST = 500  # times that of a usual scan, roughly
FEW_PLACED = 0.05  # of the reads of a miRNA's length; a whole genome of their own species fits most
NEARLY_ALL = 0.95  # of the bases; repeats are up to 0.9 of real genomes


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
        settings = Settings(
            clade=clade or Settings.clade,
            window=window,
            exhaustive=exhaustive,
            step=step,
            skip_masked=skip_masked,
        )
        self.settings = _valid_settings(settings)
        self.model = load_model(model or DEFAULT_MODEL)
        if tuned and tuned.model != self.model.name:
            log.warning(f"{profile} was tuned for the model {tuned.model}, not {self.model.name}")
        elif tuned:
            warn_of_other_weights(tuned, str(profile), self.model.checksum)
        self.threads = None if threads is None else valid_threads(threads)
        self.scheduler = scheduler
        self.workers = 0  # local processes that the last scan started

    def scan(
        self,
        source: Source,
        *,
        regions: str | Path | Iterable[str | Path] = (),
        reads: str | Path | Iterable[str | Path] = (),
        adapter: str | None = None,
        progress: Progress = silent,
    ) -> Result:
        """Scan a path or several, a sequence, a record or several, or a dict of sequences.

        `regions`, `reads` and `adapter` are as for `--region`, `--reads` and `--adapter`.
        """
        specs, libraries = _listed(regions), self._libraries(_listed(reads), adapter, progress)
        with ExitStack() as stack:
            executor = None

            def reading(task: str, done: int, total: int | None) -> None:
                """Workers start while the rest is read, once their number is known."""
                nonlocal executor
                progress(task, done, total)
                if not (executor or specs) and done > enough:
                    executor = stack.enter_context(self._executor(done))

            enough = bases_for_all_workers(self.threads)
            genome = stack.enter_context(open_source(source, reading))
            spans = resolve_regions(specs, genome) if specs else None
            if self.settings.skip_masked:
                _warn_if_all_masked(genome)
            bases = genome.size if spans is None else _total(spans)
            executor = executor or stack.enter_context(self._executor(bases))
            settings, least = self.settings, self.cutoffs.min_score
            scan = scan_genome(
                genome, self.model, settings, executor, spans, libraries, progress, least
            )
        _warn_if_few_placed(scan.libraries)
        return Result.of(apply_cutoffs(scan, or_default(self.cutoffs, scan)))

    def _libraries(
        self, paths: list[str], adapter: str | None, progress: Progress
    ) -> list["Library"]:
        if not paths:
            if adapter is not None:
                raise UsageError("--adapter goes with --reads")
            return []
        from scanner.formats.libraries import read_libraries

        if "reads" not in self.model.animal.weights:
            log.warning(
                f"the model {self.model.name} has no weights for reads, so they set the "
                f"arms and the support but no score; train it again"
            )
        return read_libraries(paths, adapter, progress, valid_threads(self.threads))

    @contextmanager
    def _executor(self, bases: int) -> Iterator[Executor]:
        """With as many workers as these bases are worth."""
        work, threads = bases, self.threads
        if self.settings.exhaustive:  # folding holds the GIL, so threads would gain nothing
            work, threads = bases * EXHAUSTIVE_COST, valid_threads(threads)
        self.workers = 0 if self.scheduler else workers_for(work, threads)
        with open_executor(self.model, self.workers or threads, self.scheduler) as executor:
            if self.workers:
                executor.scale_up(warm_up)
            yield executor


def _valid_settings(settings: Settings) -> Settings:
    if settings.clade not in CLADES:
        raise UsageError(f"the clade must be one of {', '.join(CLADES)}, not {settings.clade}")
    window = settings.window
    return replace(
        settings,
        window=None if window is None else whole_number("the window", window, *WINDOW_LIMITS),
        step=whole_number("the step", settings.step, *STEP_LIMITS),
    )


def _warn_if_all_masked(genome: Genome) -> None:
    if genome.masked_bases > NEARLY_ALL * genome.bases:
        log.warning(
            f"{genome.masked_bases / genome.bases:.0%} of the input is masked (in lower case), so "
            "--skip-masked leaves out all or nearly all hairpins. If case does not mark repeats "
            "here, scan without it"
        )


def _warn_if_few_placed(libraries: Iterable[LibraryCounts]) -> None:
    for library in libraries:
        if library.placed < FEW_PLACED * library.sized:
            log.warning(
                f"{library.name}: only {library.placed:,} of {library.sized:,} reads fit the "
                "input. That is right for a virus or a piece of a genome; otherwise they may be "
                "of another species"
            )


def _listed(names: str | Path | Iterable[str | Path]) -> list[str]:
    return [str(names)] if isinstance(names, str | Path) else [str(name) for name in names]


def _total(spans: list[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)
