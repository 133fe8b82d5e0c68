"""Scans of the benchmark genomes by weights that never saw them, kept while nothing changes."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from pages import publish

import scanner
from scanner.api import Result, Scanner
from scanner.evaluate.matching import Verdicts, match_calls
from scanner.evaluate.metrics import evaluate_scan
from scanner.formats.annotations import locus_of, read_annotation
from scanner.models.files import load_model, model_bytes
from scanner.models.model import Model
from scanner.train.cache import cached

SCAN_CODE = ("scan", "evidence", "models")  # the folders that decide a score


class Scans:
    """WORK is that of train_models.py, which left there a model fitted without each genome."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        package = Path(scanner.__file__).parent
        self._code = [
            x.read_bytes() for name in SCAN_CODE for x in sorted((package / name).rglob("*.py"))
        ]

    def genome(self, name: str) -> Path:
        return self.data / "benchmark" / f"{name}.fa.gz"

    def truth(self, name: str) -> Path:
        return self.data / "benchmark" / f"{name}.truth.bed"

    def model(self, name: str) -> Path:
        own = self.work / f"without-{name}.safetensors"
        return own if own.exists() else self.work / "without-worm.safetensors"

    def scanner(
        self, name: str, change: Callable[[Model], Model] | None = None, **options
    ) -> Scanner:
        if change is None:
            return Scanner(model=self.model(name), min_score=0, **options)
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(model_bytes(change(load_model(self.model(name)))))
            return Scanner(model=file.name, min_score=0, **options)

    def of(self, name: str, libraries: tuple[str, ...] = (), change=None) -> Result:
        """Every call, with no other option."""
        scanner, reads = (
            self.scanner(name, change),
            [self.data / "reads" / f"{x}.fa.gz" for x in libraries],
        )
        key = (
            self._code,
            scanner.model.checksum,
            [x.read_bytes() for x in (self.genome(name), *reads)],
        )
        return cached(
            self.work, f"scan-{name}", key, lambda: scanner.scan(self.genome(name), reads=reads)
        )

    def figures(self, name: str, scan: Result) -> dict[str, float]:
        return evaluate_scan(scan, self.truth(name), resamples=0).figures

    def verdicts(self, name: str, scan: Result) -> Verdicts:
        return match_calls([locus_of(x) for x in scan], read_annotation(self.truth(name)).loci)


def by_default(scan: Result) -> Result:
    return scan.filter(min_score=scan.default_min_score)


def command(doc: str, tables: dict[str, Callable[[Scans], None]]) -> click.Command:
    """A command that prints these tables, and puts each on whichever page has its marks."""

    @click.command(help=doc)
    @click.argument("data", type=click.Path(exists=True, path_type=Path))
    @click.argument("work", type=click.Path(exists=True, path_type=Path))
    @click.option(
        "--only", type=click.Choice(list(tables)), multiple=True, help="Only these tables."
    )
    @click.option(
        "--docs", type=click.Path(exists=True, path_type=Path), help="Update these pages."
    )
    def main(data: Path, work: Path, only: list[str], docs: Path | None) -> None:
        scans = Scans(data, work)
        for name in only or tables:
            pages = (
                (x for x in docs.glob("*.md") if f"<!-- {name} -->" in x.read_text("utf-8"))
                if docs
                else iter(())
            )
            publish(name, partial(tables[name], scans), next(pages, None))

    return main
