"""Whether the lineage is inferred rightly, for genomes that the benchmark weights never saw.

python benchmarks/lineages.py DATA [--page docs/annotate.md]

Each species' precursors are set in yeast sequence, which has no miRNA, and scanned. The lineages
are fitted again without the benchmark groups.
"""

from collections import defaultdict
from functools import partial
from pathlib import Path

import click
from fit_lineages import TREE, ancestry, families_by_genus, fit
from pages import header, page_option, publish, row
from runs import WEIGHTS

from scanner.annotate.lineages import KINGDOMS, Lineages, lineages
from scanner.api import Scanner
from scanner.formats.fasta import read_records
from scanner.train.recipe.precursors import Precursor, read_precursors

FLANK, SPACER = 100, 400  # nt of a precursor's own flanks, and of the host between two
LINEAGE_OF = {genus: name for name, (_, genera) in TREE.items() for genus in genera.split()}


def in_host(precursors: list[Precursor], host: str) -> str:
    return "".join(
        host[SPACER * k : SPACER * (k + 1)] + x.upstream[-FLANK:] + x.hairpin + x.downstream[:FLANK]
        for k, x in enumerate([*precursors, Precursor("", "", "")])
    )


def table(data: Path) -> None:
    species = defaultdict(list)
    for x in read_precursors(data / "precursors.tsv.gz"):
        if x.benchmark and (x.confidence == "curated" or x.clade == "plant"):
            species[x.species].append(x)
    unseen = {name.split()[0] for name in species}
    held = {x: own for x, own in families_by_genus(data).items() if x not in unseen}
    blind = Lineages(fit(held), lineages().unnamed)
    host = max((x for _, x in read_records(data / "benchmark" / "yeast.fa.gz")), key=len)
    scanner = Scanner(model=WEIGHTS / "mirscan.safetensors", threads=1)
    header("species", "inferred", "families found", "by a fit without these groups", "right")
    for name, precursors in sorted(species.items()):
        scan = scanner.scan({"host": in_host(precursors, host)})
        found = scan.families()
        kingdoms = [kingdom for clade, kingdom in KINGDOMS.items() if clade in scan.clade]
        refitted = blind.infer({x for x, n in found.counts.items() if n}, kingdoms, scan.model)
        right = {found.lineage, refitted} <= set(ancestry(LINEAGE_OF[name.split()[0]]))
        share = f"{len(found.found)} of {len(found.expected)}"
        row(f"*{name}*", found.lineage, share, refitted, "yes" if right else "no")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@page_option
def main(data: Path, page: Path | None) -> None:
    publish("lineages", partial(table, data), page)


if __name__ == "__main__":
    main()
