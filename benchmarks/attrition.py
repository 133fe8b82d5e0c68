"""What each stage of the scan loses, and what all of them lose beside folding every window.

python benchmarks/attrition.py DATA WORK [--docs docs] [--only stages]
"""

from dataclasses import replace

import numpy as np
from pages import header, row
from scans import Scans, command

from scanner.evaluate.matching import covered_loci
from scanner.formats.annotations import read_annotation
from scanner.genome.pieces import Part
from scanner.genome.readers import read_genome
from scanner.genome.regions import merge
from scanner.models.files import load_model
from scanner.parallel.executors import open_executor
from scanner.scan.chunks import Strand, chunks
from scanner.scan.fold import Calls
from scanner.scan.ranking import rank, score
from scanner.scan.settings import Settings
from scanner.scan.sources.stems import sift, swept
from scanner.scan.stages import Stages
from scanner.sequences import reverse_complement
from scanner.train.mining import in_spool, loci_of

CLADES = {"worm": "animal", "fly": "animal", "arabidopsis": "plant", "ebv": "virus"}
DUPLEX_PAIRS = 11  # a stem is a gene's if it is on its strand, and has so many pairs inside it
RATES = (0.1, 1, 10)  # false calls per Mb


def each_genome(scans: Scans):
    for name, clade in CLADES.items():
        model = load_model(scans.model(name))
        with read_genome([scans.genome(name)]) as genome, open_executor(model, 1) as executor:
            genes = in_spool(
                [x for x in read_annotation(scans.truth(name)).loci if not x.neutral], genome
            )
            yield name, genes, Stages(Part.whole(genome), model, clade, Settings(), executor)


def stems_left(run: Stages, gene) -> tuple[bool, bool]:
    """Whether the gene has a stem after the sweep, and after the sieve."""
    (chunk,) = chunks(run.part, [(gene.start, gene.end)], gene.length, run.search.margin)
    left = [False, False]
    for reverse in {"+": [False], "-": [True]}.get(gene.strand, [False, True]):
        strand = Strand.of(
            chunk, run.search, reverse, reverse_complement(chunk.codes) if reverse else chunk.codes
        )
        stems = swept(run.inputs.model, strand)
        for stage, own in enumerate((stems, sift(run.inputs.model, stems, strand))):
            inside = np.append(0, np.cumsum(chunk.owns(own.pairs).all(axis=1)))
            left[stage] |= bool((inside[own.last + 1] - inside[own.first] >= DUPLEX_PAIRS).any())
    return left[0], left[1]


def share_left(genes, candidates) -> float:
    calls = loci_of(candidates)
    left = {
        k
        for n, own in covered_loci(calls, genes).items()
        for k in own
        if genes[k].strand in (".", calls[n].strand)
    }
    return len(left) / len(genes)


def stages(scans: Scans) -> None:
    header("genes left (candidates per Mb)", "sweep", "sieve", "all sources", "shortlist", "fold")
    for name, genes, run in each_genome(scans):
        short = run.shortlist(proposed := run.propose())
        later = proposed, short, run.classify(short).candidates
        cells = (
            f"{share_left(genes, x):.2f} ({len(x) / run.part.bases * 1e6:,.0f})" for x in later
        )
        row(name, *np.mean([stems_left(run, x) for x in genes], axis=0), *cells)


def exhaustive(scans: Scans) -> None:
    """Every window on a known gene is folded, bypasses the shortlist, and joins the scan.

    Windows elsewhere could add only false calls, so this overstates what the fast path loses.
    """
    header("recall: fast, exhaustive", *(f"at {x} false calls per Mb" for x in RATES))
    for name, genes, run in each_genome(scans):
        slow = replace(
            run, settings=Settings(exhaustive=True), regions=merge((x.start, x.end) for x in genes)
        )
        fast, more = (x.classify(x.shortlist(x.propose())) for x in (run, slow))
        figures = []
        for calls in fast, Calls.joined([fast, more]):
            hits = rank(score(calls, run, run.clade, 0), run.part.genome, None, False)
            figures.append(scans.figures(name, replace(scans.of(name), hits=hits)))
        row(name, *(", ".join(f"{x[f'recall_at_{rate}']:.2f}" for x in figures) for rate in RATES))


if __name__ == "__main__":
    command(__doc__, {x.__name__: x for x in (stages, exhaustive)})()
