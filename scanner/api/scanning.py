"""Configure a scanner once, and give it genomes."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from scanner.api.results import Result
from scanner.api.sources import Source, open_source
from scanner.arguments import whole_number
from scanner.cutoffs import apply_cutoffs, or_default, overlay, valid_cutoffs
from scanner.errors import UsageError
from scanner.formats.profiles import load_profile
from scanner.genome.regions import resolve_regions
from scanner.genome.spool import Genome
from scanner.hits import Cutoffs
from scanner.models.files import DEFAULT_MODEL, load_model
from scanner.parallel.executors import Executor, open_executor, valid_threads, workers_for
from scanner.progress import Progress, silent
from scanner.scan.pipeline import scan_genome, warm_up
from scanner.scan.settings import CLADES, STEP_LIMITS, WINDOW_LIMITS, Settings

log = logging.getLogger(__name__)

EXHAUSTIVE_COST = 500  # times that of a usual scan, roughly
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
        self.threads = None if threads is None else valid_threads(threads)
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
        with open_source(source, progress) as genome:
            spans = resolve_regions(specs, genome) if specs else None
            if libraries:
                _check_reads(libraries, genome)
            if self.settings.skip_masked:
                _warn_if_all_masked(genome)
            with self._executor(genome.size if spans is None else _total(spans)) as executor:
                scan = scan_genome(genome, self.model, self.settings, executor, spans, progress)
        scan = apply_cutoffs(scan, or_default(self.cutoffs, scan))
        if libraries:
            from scanner.scan.support import add_support

            scan = add_support(scan, libraries)
        return Result.of(scan)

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


def _check_reads(libraries: list[str], genome: Genome) -> None:
    from scanner.formats.reads import check_reads

    check_reads(libraries, dict(zip(genome.names, genome.lengths.tolist(), strict=True)))


def _listed(names: str | Path | Iterable[str | Path]) -> list[str]:
    return [str(names)] if isinstance(names, str | Path) else [str(name) for name in names]


def _total(spans: list[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)
