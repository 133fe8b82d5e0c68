"""The command line, the data and the cache that the papers' benchmarks share."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from pathlib import Path

import click
import numpy as np
import RNA
from Bio import SeqIO
from xopen import xopen

from benchmarks.pages import page_option
from scanner.folding import Hairpin, fold
from scanner.models.features.measures import measure
from scanner.sequences import decode, encode
from scanner.train.cache import cached, source_of
from scanner.train.labelled import Labelled

CHUNK = 1000  # sequences measured between saves


def benchmark(description: str | None) -> Callable[[Callable], click.Command]:
    """Make a command, DATA CACHE [--page PAGE], of a function that takes the sets."""

    def command(main: Callable) -> click.Command:
        @click.command(help=description)
        @click.argument("data", type=click.Path(exists=True, path_type=Path))
        @click.argument("cache", type=click.Path(path_type=Path))
        @page_option
        @wraps(main)
        def run(data: Path, cache: Path, **options: object) -> None:
            main(Sets(data, cache), **options)

        return run

    return command


@dataclass(frozen=True)
class Sets:
    data: Path
    cache: Path

    def measures(self, name: str, sequences: list[str], turner_1999: bool = False) -> np.ndarray:
        make = measures_of_1999 if turner_1999 else measures_of
        chunks = (sequences[start : start + CHUNK] for start in range(0, len(sequences), CHUNK))
        key = turner_1999, source_of(make, measure, fold)
        return np.concatenate(
            [cached(self.cache, name, (x, key), partial(make, x)) for x in chunks]
        )

    def folded(self, name: str, sequences: list[str]) -> list[Hairpin]:
        key = sequences, source_of(fold)
        return cached(self.cache, name, key, lambda: [fold(rna) for rna in sequences])

    def sequences(self, name: str) -> list[str]:
        """The records of a FASTA file, as upper-case RNA."""
        with xopen(self.data / f"{name}.fa.gz") as file:
            return [decode(encode(str(record.seq))) for record in SeqIO.parse(file, "fasta")]

    @cached_property
    def precursors(self) -> list[dict[str, str]]:
        with xopen(self.data / "precursors.tsv.gz") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def cl_pmi(self, pattern: str) -> Labelled:
        """A published set, named by its path with `{}` in place of `pos` and `neg`."""
        folded = self._cl_pmi_folds
        positives, negatives = (
            [folded[rna] for rna in self.sequences(f"papers/cl-pmi/{pattern.format(side)}")]
            for side in ("pos", "neg")
        )
        return Labelled.of(positives, negatives)

    @cached_property
    def _cl_pmi_folds(self) -> dict[str, Hairpin]:
        sequences = {
            rna
            for name in ("human", "whole", "new")
            for side in ("pos", "neg")
            for rna in self.sequences(f"papers/cl-pmi/sequences/{name}_{side}")
        }
        return {x.sequence: x for x in self.folded("cl-pmi-folds", sorted(sequences))}

    @cached_property
    def lmkl_d(self) -> tuple[list[str], np.ndarray]:
        """Ng and Mishra's sequences, and their labels."""
        positives, negatives = (
            self.sequences(f"papers/lmkl-d/{x}") for x in ("positives", "negatives")
        )
        return positives + negatives, np.repeat([True, False], [len(positives), len(negatives)])

    def lmkl_d_draw(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of 1,500 + 6,000 hairpins to train on, and of 700 + 2,400 others to test."""
        random = np.random.default_rng(seed)
        labels = self.lmkl_d[1]
        positive, negative = (random.permutation(np.flatnonzero(x)) for x in (labels, ~labels))
        return (
            np.concatenate([positive[:1500], negative[:6000]]),
            np.concatenate([positive[1500:2200], negative[6000:8400]]),
        )


def measures_of(sequences: list[str]) -> np.ndarray:
    return np.array([measure(fold(rna)) for rna in sequences])


def measures_of_1999(sequences: list[str]) -> np.ndarray:
    """As Ng and Mishra measured: with Turner 1999 energies and lonely pairs."""
    RNA.params_load_RNA_Turner1999()  # for the whole process
    try:
        settings, measures = RNA.md(noLP=0), []
        for rna in sequences:
            structure, mfe = RNA.fold_compound(rna, settings, RNA.OPTION_MFE).mfe()
            measures.append(measure(Hairpin(rna, structure, round(mfe, 2)), settings))
        return np.array(measures)
    finally:
        RNA.params_load_RNA_Turner2004()
