"""Train both sets of mirscan's own weights.

    python benchmarks/train_models.py DATA WORK

The benchmark weights come first, and see nothing of the benchmark groups. The shipped weights go
on from them through the same steps, with all the data. WORK keeps each step's result.
"""

import logging
from pathlib import Path

import click
import numpy as np

from scanner.models.files import WEIGHTS, model_bytes
from scanner.train.recipe.corpus import read_corpus
from scanner.train.recipe.steps import train_model

SHIPPED_DATA = "MirGeneDB 2.1 and miRBase 22, against hairpins of 11 genome samples, Rfam and Dfam"
BENCHMARK_DATA = (
    "MirGeneDB 2.1 and miRBase 22 without nematodes, flies, primates, Arabidopsis and "
    "lymphocryptoviruses, against hairpins of 10 genome samples, Rfam and Dfam"
)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--benchmark-only", is_flag=True, help="Stop after the benchmark weights.")
def main(data: Path, work: Path, benchmark_only: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("scanner").setLevel(logging.INFO)
    sets = [
        (True, "mirscan-benchmark", BENCHMARK_DATA, Path(__file__).with_name("weights")),
        (False, "mirscan", SHIPPED_DATA, WEIGHTS),
    ]
    model = None
    for benchmark, name, about, folder in sets[: 1 if benchmark_only else 2]:
        corpus = read_corpus(data, benchmark, np.random.default_rng(0))
        model = train_model(corpus, work / name, name, about, model)
        folder.mkdir(exist_ok=True)
        (folder / "mirscan.safetensors").write_bytes(model_bytes(model))


if __name__ == "__main__":
    main()
