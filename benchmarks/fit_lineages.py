"""Fit the families of each lineage, and write them to scanner/annotate/lineages.json.

python benchmarks/fit_lineages.py DATA
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import click
from runs import WEIGHTS

from scanner.annotate.lineages import (
    TABLE,
    TABLE_VERSION,
    Lineage,
    Lineages,
    natural_order,
)
from scanner.hits import MERGED
from scanner.models.files import DEFAULT_MODEL, load_model
from scanner.train.recipe.precursors import read_precursors

# Each lineage's parent, and the genera that are in none of its sub-lineages. The animals are
# MirGeneDB's bilaterians, and the plants are those that miRBase covers well.
TREE = {
    "animals": (None, ""),
    "protostomes": ("animals", ""),
    "arthropods": ("protostomes", ""),
    "insects": ("arthropods", "Aedes Blattella Drosophila Heliconius Tribolium"),
    "other arthropods": ("arthropods", "Centruroides Ixodes Limulus"),
    "nematodes": ("protostomes", "Ascaris Caenorhabditis"),
    "spiralians": (
        "protostomes",
        "Brachionus Capitella Crassostrea Eisenia Euprymna Lingula Lottia Nautilus Octopus "
        "Schmidtea",
    ),
    "deuterostomes": ("animals", "Branchiostoma Ciona Ptychodera Saccoglossus"),
    "echinoderms": ("deuterostomes", "Patiria Strongylocentrotus"),
    "vertebrates": ("deuterostomes", "Eptatretus Petromyzon"),
    "jawed vertebrates": ("vertebrates", ""),
    "fishes": (
        "jawed vertebrates",
        "Callorhinchus Danio Gadus Latimeria Lepisosteus Monopterus Scyliorhinus Tetraodon",
    ),
    "tetrapods": ("jawed vertebrates", "Microcaecilia Xenopus"),
    "birds and reptiles": (
        "tetrapods",
        "Alligator Anolis Chrysemys Columba Gallus Gekko Python Sphenodon Taeniopygia",
    ),
    "mammals": ("tetrapods", "Monodelphis Ornithorhynchus Sarcophilus"),
    "placental mammals": (
        "mammals",
        "Bos Canis Cavia Dasypus Echinops Homo Macaca Mus Oryctolagus Rattus",
    ),
    "plants": (None, "Physcomitrella Selaginella"),
    "seed plants": ("plants", "Picea Pinus"),
    "flowering plants": ("seed plants", "Amborella"),
    "eudicots": (
        "flowering plants",
        "Arabidopsis Brassica Camelina Carica Citrus Cucumis Fragaria Glycine Gossypium Linum "
        "Malus Manihot Medicago Nicotiana Populus Prunus Ricinus Solanum Theobroma Vitis",
    ),
    "monocots": (
        "flowering plants",
        "Aegilops Asparagus Brachypodium Oryza Sorghum Triticum Vriesea Zea",
    ),
}
# A family is expected where this share of the genera has it. miRBase's plants have more gaps.
EXPECTED = {"animals": 0.85, "plants": 0.8}
# The genera of these are one branch among several, whose own families the others never had.
REMAINDERS = ("other arthropods",)
KEPT = 0.8  # the chance that a branch without known genomes keeps a family of its ancestor

Shares = dict[str, float]


def families_by_genus(data: Path) -> dict[str, set[str]]:
    """Those that two genera share, by the names that the shipped model gives."""
    held = defaultdict(set)
    for x in read_precursors(data / "precursors.tsv.gz"):
        if x.confidence == "curated" or x.clade == "plant":
            held[x.species.split()[0]].add(MERGED.get(x.family, x.family))
    genera = Counter(x for _, own in TREE.values() for genus in own.split() for x in held[genus])
    shared = {x for x in named_by(DEFAULT_MODEL)[1] if genera[x] > 1}
    return {genus: own & shared for genus, own in held.items()}


def named_by(path: str | Path) -> tuple[str, set[str]]:
    model = load_model(path)
    return model.name, {*model.animal.families.names, *model.plant.families.names}


def mean(parts: Iterable[Shares]) -> Shares:
    parts = list(parts)
    return {x: sum(part.get(x, 0) for part in parts) / len(parts) for x in set().union(*parts)}


def fit(held: dict[str, set[str]]) -> dict[str, Lineage]:
    own = {
        name: [dict.fromkeys(held[x], 1.0) for x in genera.split() if x in held]
        for name, (_, genera) in TREE.items()
    }

    def branches(name: str) -> list[Shares]:
        """Each counts alike, so that a well-studied one does not speak for its sisters."""
        inner = [mean(branches(x)) for x, (parent, _) in TREE.items() if parent == name]
        return [x for x in (*inner, mean(own[name])) if x]

    tree: dict[str, Lineage] = {}
    ancestors: dict[str | None, Shares] = {None: {}}
    for name, (parent, _) in TREE.items():
        if not (shares := mean(branches(name))):
            continue
        # An ancestor had what two of the branches that meet there have.
        meeting = [*branches(name), ancestors[parent]]
        ancestors[name] = {
            x: sorted(branch.get(x, 0) for branch in meeting)[-2] for x in set().union(*meeting)
        }
        unknown_genus = {x: KEPT * share for x, share in ancestors[name].items()}
        chances = mean([*own[name], unknown_genus])
        least = EXPECTED[next(x for x in ancestry(name) if x in EXPECTED)]
        if name in REMAINDERS:
            shares = ancestors[name]
        tree[name] = Lineage(
            parent,
            sorted((x for x in shares if round(shares[x], 6) >= least), key=natural_order),
            {x: y for x in sorted(chances, key=natural_order) if (y := round(chances[x], 2))},
        )
    return tree


def ancestry(name: str | None) -> list[str]:
    return [name, *ancestry(TREE[name][0])] if name else []


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    tree = fit(families_by_genus(data))
    families = {x for lineage in tree.values() for x in lineage.chances}
    models = map(named_by, sorted(WEIGHTS.glob("*.safetensors")))
    table = Lineages(tree, {name: sorted(families - named) for name, named in models})
    text = json.dumps({"version": TABLE_VERSION} | asdict(table), separators=(",", ":"))
    TABLE.write_text(text.replace("}},", "}},\n") + "\n")
    for name, lineage in tree.items():
        click.echo(f"{name}: {len(lineage.expected)} families")


if __name__ == "__main__":
    main()
