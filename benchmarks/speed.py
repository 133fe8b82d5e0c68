"""Time mirscan's scan beside its peers, and stage by stage.

    python benchmarks/speed.py DATA [--only rnalfold] [--mirmachine FOLDER] [--page FILE]

Run it on an idle machine. FOLDER is MirMachine's installed package, whose models are searched with
Infernal's cmsearch, as its own workflow does.
"""

import cProfile
import os
import pstats
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from dataclasses import astuple
from functools import partial
from pathlib import Path

import click
import numpy as np
import RNA
from Bio import Phylo
from large_inputs import write_library
from pages import header, page_option, publish, row
from runs import MIRSCAN, Cost, measure

from scanner.api import Scanner
from scanner.genome.pieces import Part
from scanner.genome.readers import read_genome
from scanner.models.stem.columns import column_count
from scanner.models.stem.inference import run_network
from scanner.parallel.resources import available_cpus
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import N, decode, reverse_complement

GENOMES = ("worm", "human", "arabidopsis")
ROUNDS = 5  # of each timed command, whose median counts
SPAN = 150  # nt, of RNALfold
PIECES, PIECE_LENGTH = 6, 5_000  # RNALfold's sample of each genome
PEER_BASES = 2_000_000  # MirMachine's sample
STAGES = {  # and the functions that hold their time; they do not overlap
    "read the genome": ["read_genome"],
    "choose the clade": ["assign_clades"],
    "sweep": ["swept"],
    "sieve": ["sift"],
    "gate": ["gate"],
    "count copies": ["count_copies"],
    "fold": ["fold"],
    "classify": ["classify_hairpins"],
}


def genome_of(data: Path, name: str) -> Path:
    return data / "benchmark" / f"{name}.fa.gz"


def _medians(runs: Collection[Callable[[], Cost]]) -> list[Cost]:
    """The runs take turns, so that a slow spell of a shared machine falls on all alike."""
    costs = [[astuple(run()) for run in runs] for _ in range(ROUNDS)]
    return [Cost(*x) for x in np.median(costs, axis=0)]


def rnalfold(data: Path) -> None:
    header("genome", "RNALfold, CPU s/Mb", "mirscan, CPU s/Mb", "ratio", "wall s", "memory, GB")
    settings = RNA.md(window_size=SPAN, max_bp_span=SPAN)
    for name in GENOMES:
        with read_genome([genome_of(data, name)]) as genome:
            pieces = [
                x[:-1] for x in Part.whole(genome).samples(PIECES, PIECE_LENGTH) if N not in x[:-1]
            ]
        runs = []
        for _ in range(ROUNDS):
            started = time.process_time()
            for strand in (*pieces, *map(reverse_complement, pieces)):
                compound = RNA.fold_compound(decode(strand), settings, RNA.OPTION_WINDOW)
                compound.mfe_window_cb(_ignore)
            theirs = (time.process_time() - started) / sum(map(len, pieces)) * 1e6
            runs.append((theirs, *astuple(measure(MIRSCAN, genome_of(data, name), "--quiet"))))
        theirs, seconds, cpu_seconds, memory = np.median(runs, axis=0)
        ours = cpu_seconds / genome.bases * 1e6
        ratio = f"{theirs / ours:,.0f}"
        row(name, round(theirs), f"{ours:.3f}", ratio, f"{seconds:.1f}", memory / 1e9)


def _ignore(*_: object) -> None:
    pass


def start(data: Path) -> None:
    header("run", "wall s", "times `import jax`")
    ebv, importing = (
        (MIRSCAN, genome_of(data, "ebv"), "--quiet"),
        (sys.executable, "-c", "import jax"),
    )

    def first_run() -> Cost:
        with tempfile.TemporaryDirectory() as empty:
            return measure(*ebv, env=os.environ | {"NUMBA_CACHE_DIR": empty})

    runs = {
        "`python -c 'import jax'`": partial(measure, *importing),
        "EBV (172 kb)": partial(measure, *ebv),
        "EBV, the first run after installing": first_run,
    }
    costs = _medians(runs.values())
    for title, cost in zip(runs, costs, strict=True):
        row(title, cost.seconds, cost.seconds / costs[0].seconds)
    scanner, pieces = Scanner(), np.random.default_rng(0).integers(4, size=(100, 1000), dtype="u1")
    row(
        "100 calls of `Scanner.scan` on 1 kb",
        _timed(lambda: [scanner.scan(decode(x)) for x in pieces]),
        "",
    )


def options(data: Path) -> None:
    header("the worm, with", "wall s", "CPU s", "memory, GB")
    worm, library = genome_of(data, "worm"), data / "reads" / "worm_n2.fa.gz"
    with tempfile.TemporaryDirectory() as folder:
        write_library(deep := Path(folder, "deep.fq.gz"), worm, [library], 20_000_000)
        runs = {
            "no option": (),
            "`--min-score 0`": ("--min-score", 0),
            "`worm_n2`, 415,000 reads": ("--reads", library),
            "20 million raw reads, 3 million distinct": ("--reads", deep),
        }
        costs = _medians([partial(measure, MIRSCAN, worm, "--quiet", *x) for x in runs.values()])
    for title, cost in zip(runs, costs, strict=True):
        row(title, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", cost.memory / 1e9)


def workers(data: Path) -> None:
    header("workers", "wall s", "gain", "memory, GB")
    paths = [genome_of(data, name) for name in ("worm", "human", "fly")]
    command = MIRSCAN, *paths, "--quiet", "--clade", "animal", "--threads"
    counts = 2 ** np.arange(available_cpus().bit_length())
    costs = _medians([partial(measure, *command, x) for x in counts])
    for count, cost in zip(counts, costs, strict=True):
        row(count, f"{cost.seconds:.1f}", costs[0].seconds / cost.seconds, cost.memory / 1e9)


def profile(data: Path) -> None:
    header("ms per Mb, without start-up", *GENOMES)
    scanner, columns = Scanner(threads=1), []
    for name in GENOMES:
        with read_genome([genome_of(data, name)]) as genome:
            scanner.scan(genome, regions=f"{genome.names[0]}:1-500000")
        with cProfile.Profile() as profiler:
            megabases = scanner.scan(genome_of(data, name)).bases / 1e6
        own = {
            function: (calls, seconds)
            for (file, _, function), (calls, _, _, seconds, _) in pstats.Stats(
                profiler
            ).stats.items()
            if "scanner" in Path(file).parts
        }
        times = [sum(own[x][1] for x in names) for names in STAGES.values()]
        times += [own["scan"][1] - sum(times), own["scan"][1]]
        columns.append([f"{1e3 * x / megabases:.1f}" for x in times])
        columns[-1].append(f"{own['fold'][0] / megabases:.1f}")
    for cells in zip([*STAGES, "the rest", "all", "folds per Mb"], *columns, strict=True):
        row(*cells)


def kernels(_: Path) -> None:
    header("kernel", "animal", "plant")
    model, rng = Scanner().model, np.random.default_rng(0)
    codes, cells = rng.integers(4, size=2_000_000, dtype=np.uint8), {}
    for part in (model.animal, model.plant):
        window = part.geometry.window
        # With no stem to trace back, so that the time is that of the rows.
        seconds = _timed(
            partial(sweep, codes, window, part.geometry.scoring._replace(threshold=9999))
        )
        cells.setdefault("sweep, cells per ns", []).append(len(codes) * window / seconds / 1e9)
        tokens = rng.integers(72, size=(4096, column_count(window)), dtype=np.uint8)
        networks = {
            "sieve": part.sieve,
            "gate": part.gate,
            "classifier": part.classifier.ensemble[0],
        }
        for name, weights in networks.items():
            steps = tokens.size * weights["embedding"].shape[1] / len(weights["input/kernel"])
            flop = 2 * steps * sum(x.size for key, x in weights.items() if "kernel" in key)
            seconds = _timed(partial(run_network, weights, tokens))
            cell = f"{flop / seconds / 1e9:.0f} ({seconds / len(tokens) * 1e6:.0f})"
            cells.setdefault(f"{name}, GFLOP/s (µs a stem)", []).append(cell)
    for name, values in cells.items():
        row(name, *values)


def _timed(work) -> float:
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def mirmachine(data: Path, package: Path) -> None:
    meta = package / "meta"
    tree = Phylo.read(meta / "tree.newick", "newick")
    path = tree.get_path(lambda x: "Drosophila" in (x.name or ""))
    nodes = {node for x in (tree.root, *path) for node in (x.name or "").split("_")}
    table = (x.split() for x in (meta / "nodes_mirnas_corrected.tsv").read_text().splitlines())
    models = {meta / "cms" / "proto" / f"{x[1].title()}.PRE.CM" for x in table if x[0] in nodes}
    models = [x for x in models if x.exists()]
    fly = genome_of(data, "fly")
    with read_genome([fly]) as genome, tempfile.NamedTemporaryFile("w", suffix=".fa") as sample:
        middle = genome.size // 2
        print(
            ">sample",
            decode(genome.codes(middle, middle + PEER_BASES)),
            sep="\n",
            file=sample,
            flush=True,
        )
        seconds = sum(
            measure("cmsearch", "--incE", 0.2, "--cpu", 1, x, sample.name).cpu_seconds
            for x in models
        )
    theirs = seconds / PEER_BASES * 1e6
    ours = measure(MIRSCAN, fly, "--quiet").cpu_seconds / genome.bases * 1e6
    header("genome", f"MirMachine ({len(models)} families), CPU s/Mb", "mirscan, CPU s/Mb", "ratio")
    row("fly", f"{theirs:.1f}", f"{ours:.3f}", round(theirs / ours))


TABLES = {x.__name__: x for x in (rnalfold, start, options, workers, profile, kernels)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice([*TABLES, "mirmachine"]), multiple=True)
@click.option("--mirmachine", "package", type=click.Path(exists=True, path_type=Path))
@page_option
def main(data: Path, only: list[str], package: Path | None, page: Path | None) -> None:
    tables = TABLES | ({"mirmachine": partial(mirmachine, package=package)} if package else {})
    for clade in ("animal", "plant"):  # compile the kernels
        measure(MIRSCAN, genome_of(data, "ebv"), "--quiet", "--clade", clade)
    for name in only or tables:
        publish(name, partial(tables[name], data), page)


if __name__ == "__main__":
    main()
