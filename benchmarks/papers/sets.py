"""The command line, the data and the cache that the papers' benchmarks share."""

import argparse
import csv
import pickle
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from Bio import SeqIO
from xopen import xopen

from scanner.folding import Hairpin, fold
from scanner.models.features.measures import measure
from scanner.sequences import decode, encode
from scanner.train.labelled import Labelled

T = TypeVar("T")


@dataclass(frozen=True)
class Sets:
    data: Path
    cache: Path

    @classmethod
    def from_command_line(cls, description: str | None) -> Self:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the data folder")
        parser.add_argument("cache", type=Path, help="keeps each finished step, to resume from")
        arguments = parser.parse_args()
        arguments.cache.mkdir(parents=True, exist_ok=True)
        return cls(arguments.data, arguments.cache)

    def cached(self, name: str, compute: Callable[..., T], *arguments: object) -> T:
        path = self.cache / f"{name}.pickle"
        if not path.exists():
            start = time.process_time()
            partial = path.with_suffix(".partial")
            partial.write_bytes(pickle.dumps(compute(*arguments)))
            partial.replace(path)
            print(f"{name}: {time.process_time() - start:.0f} CPU s", file=sys.stderr)
        return pickle.loads(path.read_bytes())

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
        return self.cached("cl-pmi-folds", lambda: {rna: fold(rna) for rna in sequences})

    @cached_property
    def lmkl_d(self) -> Labelled:
        positives, negatives = (
            self.cached(f"lmkl-d-{side}", fold_all, self.sequences(f"papers/lmkl-d/{side}"))
            for side in ("positives", "negatives")
        )
        return Labelled.of(positives, negatives)

    def lmkl_d_draw(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of 1,500 + 6,000 hairpins to train on, and of 700 + 2,400 others to test."""
        random = np.random.default_rng(seed)
        labels = self.lmkl_d.labels
        positive, negative = (random.permutation(np.flatnonzero(x)) for x in (labels, ~labels))
        return (
            np.concatenate([positive[:1500], negative[:6000]]),
            np.concatenate([positive[1500:2200], negative[6000:8400]]),
        )


def fold_all(sequences: Iterable[str]) -> list[Hairpin]:
    return [fold(sequence) for sequence in sequences]


def measure_all(hairpins: Iterable[Hairpin]) -> np.ndarray:
    return np.array([measure(hairpin) for hairpin in hairpins])
