"""Compare the four architectures as the last stage of a scan, with the benchmark weights.

    python benchmarks/last_stage.py DATA [--page docs/papers.md]

"Hairpin alone" ranks the same calls by `evidence_hairpin`, without the evidence of family, repeat
and cluster. CPU time is that of the whole command on one thread, start-up included.
"""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from pages import header, page_option, publish, row
from runs import MIRSCAN, WEIGHTS, measure

from scanner.evaluate.metrics import evaluate_scan
from scanner.formats.gff import read_scan
from scanner.hits import Scan
from scanner.models.files import ARCHITECTURES

CLADES = {"fly": "animal", "arabidopsis": "plant"}
FIGURES = ("average_precision", "recall_at_1")


def timed_scan(genome: Path, clade: str, model: str) -> tuple[Scan, float]:
    command = [MIRSCAN, genome, "--clade", clade, "--quiet", "--min-score", "0", "--threads", "1"]
    with tempfile.TemporaryDirectory() as folder:
        hits = Path(folder, "hits.gff")
        cost = measure(*command, "--model", WEIGHTS / f"{model}.safetensors", "-o", hits)
        return read_scan(hits), cost.cpu_seconds


def by_hairpin(scan: Scan) -> Scan:
    """With no rank, or the full score would break the ties."""
    return replace(
        scan, hits=tuple(replace(x, score=x.evidence.hairpin, rank=0) for x in scan.hits)
    )


def print_table(data: Path, models: Iterable[str], genomes: Iterable[str]) -> None:
    header(
        "genome",
        "model",
        "average precision",
        "recall at 1 false call per Mb",
        "average precision, hairpin alone",
        "recall, hairpin alone",
        "CPU s/Mb",
    )
    for name in genomes:
        genome, truth = (data / "benchmark" / f"{name}.{x}" for x in ("fa.gz", "truth.bed"))
        for model in models:
            scan, seconds = timed_scan(genome, CLADES[name], model)
            both = [evaluate_scan(x, truth, resamples=0).figures for x in (scan, by_hairpin(scan))]
            cells = (float(figures[key]) for figures in both for key in FIGURES)
            row(name, model, *cells, seconds / scan.bases * 1e6)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, type=click.Choice(list(ARCHITECTURES)))
@click.option("--genome", "genomes", multiple=True, type=click.Choice(list(CLADES)))
@page_option
def main(data: Path, models: tuple[str, ...], genomes: tuple[str, ...], page: Path | None) -> None:
    table = partial(print_table, data, models or ARCHITECTURES, genomes or CLADES)
    publish("last-stage", table, page)


if __name__ == "__main__":
    main()
