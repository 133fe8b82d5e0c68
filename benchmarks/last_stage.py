"""Compare the four architectures as the last stage of a scan, with the benchmark weights.

    python benchmarks/last_stage.py DATA

"Hairpin alone" ranks the same calls by `evidence_hairpin`, without the evidence of family, repeat
and cluster. CPU time is that of the whole command on one thread, start-up included.
"""

import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from scanner.formats.gff import read_scan
from scanner.hits import Scan
from scanner.learn.evaluation import evaluate_scan
from scanner.models.files import ARCHITECTURES

WEIGHTS = Path(__file__).with_name("weights")
CLADES = {"fly": "animal", "arabidopsis": "plant"}
FIGURES = ("average_precision", "recall_at_1")
HEADER = """\
| genome | model | average precision | recall at 1 false call per Mb \
| average precision, hairpin alone | recall, hairpin alone | CPU s/Mb |
|---|---|---|---|---|---|---|"""


def timed_scan(genome: Path, clade: str, model: str) -> tuple[Scan, float]:
    command = [Path(sys.executable).with_name("mirscan"), genome, "--clade", clade, "--quiet"]
    command += ["--model", WEIGHTS / f"{model}.safetensors", "--min-score", "0", "--threads", "1"]
    with tempfile.TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, "-o", hits := Path(folder, "hits.gff")], check=True)
        return read_scan(hits), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def by_hairpin(scan: Scan) -> Scan:
    """With no rank, or the full score would break the ties."""
    return replace(
        scan, hits=tuple(replace(x, score=x.evidence.hairpin, rank=0) for x in scan.hits)
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, type=click.Choice(list(ARCHITECTURES)))
@click.option("--genome", "genomes", multiple=True, type=click.Choice(list(CLADES)))
def main(data: Path, models: tuple[str, ...], genomes: tuple[str, ...]) -> None:
    print(HEADER)
    for name in genomes or CLADES:
        genome, truth = (data / "benchmark" / f"{name}.{x}" for x in ("fa.gz", "truth.bed"))
        for model in models or ARCHITECTURES:
            scan, seconds = timed_scan(genome, CLADES[name], model)
            both = [evaluate_scan(x, truth, resamples=0).figures for x in (scan, by_hairpin(scan))]
            row = [figures[key] for figures in both for key in FIGURES] + [
                seconds / scan.bases * 1e6
            ]
            print("|", " | ".join([name, model, *(f"{x:.2f}" for x in row)]), "|", flush=True)


if __name__ == "__main__":
    main()
