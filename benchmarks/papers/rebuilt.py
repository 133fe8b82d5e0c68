"""H-DNN's five sets, rebuilt from miRBase and from random windows of the genomes."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from benchmarks.papers.sets import Sets
from scanner.sequences import decode, encode, reverse_complement

MAX_LENGTH = 160  # nt, in both classes: the features take cubic time
LAST_RELEASE = 17  # of miRBase: it has about as many human and viral precursors as the paper
ARM = 18  # nt of a known arm that bar a window from the negatives

# The paper's number of positives, and which of miRBase's rows may be among them.
POSITIVES: dict[str, tuple[int, Callable[[dict[str, str]], bool]]] = {
    "animal": (7053, lambda row: row["clade"] == "animal"),
    "plant": (2172, lambda row: row["clade"] == "plant"),
    "human": (1406, lambda row: row["species"] == "Homo sapiens"),
    "Arabidopsis": (231, lambda row: row["species"].startswith("Arabidopsis")),
    "virus": (237, lambda row: row["clade"] == "virus"),
}
# How many negatives each set draws, and from which genomes. One takes 10 to 30 ms to measure.
NEGATIVES = {
    "animal": (4000, ["genomes/mouse_slices", "genomes/chicken_slices", "genomes/beetle_slice"]),
    "plant": (
        86_570,
        [
            "genomes/rapeseed_scaffolds",
            "genomes/orange_scaffold",
            "genomes/cacao_chromosomes",
            "genomes/rice_chr2_slice",
            "genomes/rice_chr3_slice",
        ],
    ),
    "human": (50_000, ["genomes/human_chr1_slices"]),
    "Arabidopsis": (28_359, ["benchmark/arabidopsis"]),
    "virus": (839, ["genomes/viruses"]),
}
# A kingdom's set starts with the negatives of its model species.
MODEL_SPECIES = {"animal": ["human"], "plant": ["Arabidopsis"]}


def rebuilt_set(sets: Sets, name: str, limit: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The measures of a set's positives, and of its first `limit` negatives."""
    windows = [
        rna for pool in (*MODEL_SPECIES.get(name, ()), name) for rna in negatives(sets, pool)
    ]
    return (
        sets.measures(f"h-dnn-{name}-positives", positives(sets, name)),
        sets.measures("h-dnn-negatives", windows[:limit]),
    )


def positives(sets: Sets, name: str) -> list[str]:
    count, belongs = POSITIVES[name]
    distinct = {
        decode(encode(row["hairpin"]))
        for row in sets.precursors
        if row["source"] == "mirbase" and belongs(row) and release(row) <= LAST_RELEASE
    }
    short = sorted(rna for rna in distinct if len(rna) <= MAX_LENGTH)
    return np.random.default_rng(0).permutation(short)[:count].tolist()


def release(row: dict[str, str]) -> int:
    return int(re.findall(r"\d+", row["first_release"])[0])


@cache
def negatives(sets: Sets, name: str) -> list[str]:
    """Distinct windows that do not overlap. Their lengths are the positives', so tell nothing."""
    random = np.random.default_rng(0)
    count, files = NEGATIVES[name]
    lengths = np.array([len(rna) for rna in positives(sets, name)])
    genomes = ["N".join(sets.sequences(file)) for file in files]
    arms = known_arms(sets)
    places: set[tuple[int, int]] = set()
    found: dict[str, None] = {}
    while len(found) < count:
        genome, length = random.integers(len(genomes)), random.choice(lengths)
        start = MAX_LENGTH * random.integers(len(genomes[genome]) // MAX_LENGTH)
        rna = genomes[genome][start : start + length]
        words = (rna[i : i + ARM] for i in range(length))
        if (genome, start) not in places and "N" not in rna and arms.isdisjoint(words):
            places.add((genome, start))
            found[rna] = None
    return list(found)


@cache
def known_arms(sets: Sets) -> set[str]:
    """The start of every annotated arm, on both strands."""
    arms = set()
    for row in sets.precursors:
        for span in filter(None, row["arms"].split(",")):
            start = int(span.split("-")[0])
            codes = encode(row["hairpin"][start : start + ARM])
            arms |= {decode(codes), decode(reverse_complement(codes))}
    return {arm for arm in arms if len(arm) == ARM}
