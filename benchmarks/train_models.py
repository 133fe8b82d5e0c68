"""Train both sets of mirscan's own weights from nothing.

    python benchmarks/train_models.py DATA WORK

WORK keeps each step's result, so a stopped run goes on where it was. It also gets, for each
annotated genome, the benchmark weights with evidence that was fitted without that genome.
"""

import logging
from pathlib import Path

import click

from scanner.models.files import WEIGHTS, model_bytes
from scanner.train.recipe.steps import Recipe


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--benchmark-only", is_flag=True, help="Stop after the benchmark weights.")
def main(data: Path, work: Path, benchmark_only: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("scanner").setLevel(logging.INFO)
    recipe = Recipe(data, work)
    for name in recipe.annotated:
        content = model_bytes(recipe.benchmark_model(left_out=name))
        (work / f"without-{name}.safetensors").write_bytes(content)
        if name == "worm":
            (Path(__file__).with_name("weights") / "mirscan.safetensors").write_bytes(content)
    if not benchmark_only:
        (WEIGHTS / "mirscan.safetensors").write_bytes(model_bytes(recipe.shipped_model()))


if __name__ == "__main__":
    main()
