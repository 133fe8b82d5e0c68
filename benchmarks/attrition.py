"""What each stage of the scan loses, with the benchmark weights.

python benchmarks/attrition.py DATA [--page docs/method.md]
"""

from collections import Counter
from functools import partial
from pathlib import Path

import click
import numpy as np
from pages import header, page_option, publish, row
from runs import WEIGHTS

from scanner.formats.annotations import read_annotation
from scanner.genome.readers import read_genome
from scanner.models.files import load_model
from scanner.models.geometry import GEOMETRIES
from scanner.parallel.executors import open_executor
from scanner.scan.chunks import chunks
from scanner.scan.gate import sift
from scanner.scan.pipeline import Stages
from scanner.scan.settings import Settings
from scanner.scan.sweep import sweep
from scanner.sequences import reverse_complement
from scanner.train.recipe.genes import find_genes
from scanner.train.recipe.precursors import read_precursors

CLADES = {
    "worm": "animal",
    "fly": "animal",
    "human": "animal",
    "arabidopsis": "plant",
    "ebv": "virus",
}
CONSERVED = 8  # species


def precursors(data: Path) -> None:
    known = read_precursors(data / "precursors.tsv.gz")
    species = Counter(x for x, _ in {(x.family, x.species) for x in known if x.clade == "plant"})
    sets = {
        "MirGeneDB, with flanks": (
            "animal",
            [x for x in known if x.confidence == "curated" and x.upstream],
        ),
        f"plant families of {CONSERVED} or more species": (
            "plant",
            [x for x in known if x.clade == "plant" and species[x.family] >= CONSERVED],
        ),
    }
    with read_genome([data / "genomes" / "orange_scaffold.fa.gz"]) as genome:
        filler = genome.codes(0, genome.size)
    header("precursors", "number", "share that the sweep passes")
    for title, (clade, own) in sets.items():
        shape = GEOMETRIES[clade]
        found = find_genes(own, filler, shape.window, shape.scoring, np.random.default_rng(0))
        row(title, f"{len(own):,}", f"{len(found.stems) / len(own):.3f}")


def stages(data: Path) -> None:
    model = load_model(WEIGHTS / "mirscan.safetensors")
    header("genes left (candidates per Mb)", "sweep", "sieve", "gate", "shortlist", "fold")
    for name, clade in CLADES.items():
        part, path = model.of(clade), data / "benchmark" / name
        with read_genome([f"{path}.fa.gz"]) as genome, open_executor(model, 1) as executor:
            swept, sifted = [], []
            for chunk in chunks(genome, [(0, genome.size)], 1_000_000, part.geometry.window):
                for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
                    stems = sweep(codes, part.geometry.window, part.geometry.scoring)
                    stems = stems[chunk.owns(stems.apex)]
                    passed = sift(part, stems, part.geometry.window, np.zeros(len(stems), bool))
                    for found, x in ((swept, stems), (sifted, passed)):
                        found.append(chunk.to_spool(x.apex, x.apex + 1, bool(reverse))[0])
            run = Stages(genome, model, Settings(), executor)
            short = run.shortlist(clade, gated := run.gate(clade))
            folded = np.concatenate([x.candidates for x in run.classify(clade, short)])
            middles = [np.concatenate(swept), np.concatenate(sifted)]
            middles += [(x["start"] + x["end"]) // 2 for x in (gated, short, folded)]
            offsets = dict(zip(genome.names, genome.offsets, strict=True))
            loci = [x for x in read_annotation(f"{path}.truth.bed").loci if not x.neutral]
            spans = np.array([(offsets[x.seqid] + x.start, offsets[x.seqid] + x.end) for x in loci])
            left = [np.mean(np.diff(np.sort(x).searchsorted(spans)) > 0) for x in middles]
            rates = [len(x) / genome.bases * 1e6 for x in middles]
            row(name, *(f"{a:.2f} ({b:,.0f})" for a, b in zip(left, rates, strict=True)))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@page_option
def main(data: Path, page: Path | None) -> None:
    for table in (precursors, stages):
        publish(table.__name__, partial(table, data), page)


if __name__ == "__main__":
    main()
