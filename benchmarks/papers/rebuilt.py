"""H-DNN's five sets, rebuilt from miRBase 22 and from stem-loops of the genomes."""

from collections.abc import Callable
from functools import cache

import numpy as np
from sets import Sets, fold_all, measure_all

from scanner.scan.sweep import sweep
from scanner.sequences import decode, encode, reverse_complement
from scanner.stems import Scoring

MAX_LENGTH = 160  # nt, in both classes: the features take cubic time
# A lenient sweep, so that the negatives are ordinary stem-loops and not only a genome's best.
WINDOW, SCORING = 128, Scoring(20, 4, 3, 17, 16, 31, 38, 16, 140)
PIECE, PER_PIECE = 2000, 5  # nt swept at each random place, and the most stems taken from it
ARM = 18  # nt of a known arm that bar a stem-loop from the negatives

# The paper's number of positives, and which of miRBase's rows may be among them.
POSITIVES: dict[str, tuple[int, Callable[[dict[str, str]], bool]]] = {
    "animal": (7053, lambda row: row["clade"] == "animal"),
    "plant": (2172, lambda row: row["clade"] == "plant"),
    "human": (1406, lambda row: row["species"] == "Homo sapiens"),
    "Arabidopsis": (231, lambda row: row["species"].startswith("Arabidopsis")),
    "virus": (237, lambda row: row["clade"] == "virus"),
}
GENOMES = {
    "animal": ["genomes/mouse_slices", "genomes/chicken_slices", "genomes/beetle_slice"],
    "plant": ["genomes/rapeseed_scaffolds", "genomes/orange_scaffold", "genomes/rice_chr2_slice"],
    "human": ["genomes/human_chr1_slices"],
    "Arabidopsis": ["benchmark/arabidopsis"],
    "virus": ["genomes/viruses"],
}
# How many negatives each set takes from each pool. A kingdom's set reuses its model species'.
NEGATIVES = {
    "animal": {"animal": 6000, "human": 24_000},
    "plant": {"plant": 6000, "Arabidopsis": 24_000},
    "human": {"human": 30_000},
    "Arabidopsis": {"Arabidopsis": 28_359},
    "virus": {"virus": 839},
}


def rebuilt_set(sets: Sets, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The measures of a set's positives and of its negatives."""

    def measured(label: str, draw: Callable[[Sets, str], list[str]], source: str) -> np.ndarray:
        return sets.cached(
            f"h-dnn-{source}-{label}", lambda: measure_all(fold_all(draw(sets, source)))
        )

    pools = [measured("negatives", negatives, pool)[:n] for pool, n in NEGATIVES[name].items()]
    return measured("positives", positives, name), np.concatenate(pools)


def positives(sets: Sets, name: str) -> list[str]:
    count, belongs = POSITIVES[name]
    rows = [row for row in sets.precursors if row["source"] == "mirbase" and belongs(row)]
    distinct = sorted({decode(encode(row["hairpin"])) for row in rows})
    short = [rna for rna in distinct if len(rna) <= MAX_LENGTH]
    return np.random.default_rng(0).permutation(short)[:count].tolist()


def negatives(sets: Sets, name: str) -> list[str]:
    """Windows centred on stem-loops. Their lengths are the positives', so length tells nothing."""
    random = np.random.default_rng(0)
    lengths = np.array([len(rna) for rna in positives(sets, name)])
    genomes = [encode("N".join(sets.sequences(genome))) for genome in GENOMES[name]]
    arms = known_arms(sets)
    found: dict[tuple[int, int], str] = {}
    while len(found) < NEGATIVES[name][name]:
        genome = random.integers(len(genomes))
        start = random.integers(len(genomes[genome]) - PIECE)
        piece = genomes[genome][start : start + PIECE]
        middles = sweep(piece, WINDOW, SCORING).outer.sum(axis=1) // 2
        for middle in random.permutation(middles)[:PER_PIECE]:
            length = random.choice(lengths)
            first = max(0, middle - length // 2)
            rna = decode(piece[first : first + length])
            words = (rna[i : i + ARM] for i in range(length))
            if len(rna) == length and "N" not in rna and arms.isdisjoint(words):
                found.setdefault((genome, (start + middle) // WINDOW), rna)
    return list(found.values())[: NEGATIVES[name][name]]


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
