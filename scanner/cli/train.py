"""`mirscan train`: train or fine-tune a model, and write it as one file."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from scanner.cli import options
from scanner.cli.console import note, progress_bar
from scanner.cli.process import one_thread_per_process
from scanner.errors import DataError, UsageError

if TYPE_CHECKING:
    from scanner.models.model import Model
    from scanner.progress import Progress
    from scanner.train.labelled import Labelled
    from scanner.train.mining import Mined

log = logging.getLogger(__name__)


@click.command("train")
@click.option(
    "--arch",
    type=click.Choice(["mirscan", "cl-pmi", "lmkl-d", "h-dnn"]),
    help="The classifier's architecture.  [default: that of --init, or mirscan]",
)
@click.option("--init", metavar="NAME|FILE", help="Fine-tune this model.")
@click.option("--positives", metavar="FASTA", help="miRNA hairpins.")
@click.option("--negatives", metavar="FASTA", help="Hairpins that are no miRNAs.")
@click.option(
    "--genome", metavar="FILE", multiple=True, help="Mine the negatives here. May be repeated."
)
@click.option(
    "--known",
    metavar="FILE",
    help="The genome's known hairpins: GFF3, GTF, BED or FASTA.",
)
@click.option(
    "--clade",
    type=click.Choice(["auto", "animal", "plant"]),
    default="auto",
    show_default=True,
    help="Whose miRNAs they are. For a virus, give its host's.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**30),
    default=0,
    metavar="N",
    show_default=True,
    help="The same seed and input give the same file.",
)
@options.threads
@options.output("Write the model here.", required=True)
@options.quiet
def command(
    arch: str | None,
    init: str | None,
    positives: str | None,
    negatives: str | None,
    genome: tuple[str, ...],
    known: str | None,
    clade: str,
    seed: int,
    threads: int | None,
    output: str,
    quiet: bool,
) -> None:
    """Train or fine-tune a model, for the --model of a scan or of `classify`.

    Give --genome and --known, which is best for scans, or --positives and --negatives. A fifth of
    the hairpins, unlike the rest, is kept for the figures that are printed.
    """
    given = [bool(x) for x in (positives, negatives, genome, known)]
    if given not in ([True, True, False, False], [False, False, True, True]):
        raise UsageError("give --positives and --negatives, or else --genome and --known")
    if output == "-":
        raise UsageError("a model needs a file: give its name to -o")
    if threads == 1:
        one_thread_per_process()

    from scanner.formats.output.outputs import atomic_output, writing
    from scanner.models.files import DEFAULT_MODEL, load_model, model_bytes, model_path

    base = load_model(init or DEFAULT_MODEL)
    own = base.animal.classifier.architecture
    if init and arch not in (None, own):
        raise UsageError(f"{init} has the architecture {own}, so it cannot be tuned as {arch}")
    sources = [*genome, *filter(None, (positives, negatives, known))]
    with atomic_output(output, [*sources, str(model_path(init or DEFAULT_MODEL))]) as file:
        mined = _mine(genome, known, base, clade, seed, threads, quiet) if known else None
        with progress_bar(quiet) as progress:
            data = mined.data if mined else _read(str(positives), str(negatives), threads, progress)
        if not quiet:
            note(f"Training on {data.labels.sum():,} miRNAs and {(~data.labels).sum():,} others")

        from scanner.train.training import Training

        with progress_bar(quiet) as progress:
            training = Training(base, arch or own, bool(init), seed, progress)
            trained = training.on_genome(mined) if mined else training.on_hairpins(data, clade)
        with writing(output):
            file.write_bytes(model_bytes(trained.model))
    labels = trained.validation.labels
    click.echo(f"validation_positives\t{labels.sum()}\nvalidation_negatives\t{(~labels).sum()}")
    for name, figure in trained.figures.items():
        click.echo(f"{name}\t{figure:.4f}")
    if not quiet:
        note(f"Wrote {output}: the {trained.clade} model {trained.model.name}")


def _mine(
    paths: Sequence[str],
    known: str,
    model: "Model",
    clade: str,
    seed: int,
    threads: int | None,
    quiet: bool,
) -> "Mined":
    import numpy as np

    from scanner.evaluate.known import load_known
    from scanner.genome.readers import read_genome
    from scanner.train.mining import mine_genome

    with progress_bar(quiet) as progress:
        genome = read_genome(paths, progress)
    with genome:
        lengths = dict(zip(genome.names, genome.lengths.tolist(), strict=True))
        loci = load_known(known, lengths, genome, note=log.info if quiet else note)
        with progress_bar(quiet) as progress:
            rng = np.random.default_rng(seed)
            return mine_genome(genome, loci, model, clade, rng, threads, progress)


def _read(positives: str, negatives: str, threads: int | None, progress: "Progress") -> "Labelled":
    """Each distinct sequence, folded. What is left out is counted in a warning."""
    from scanner.classify import FEWEST_PAIRS, MAX_LENGTH, fold_batch, is_hairpin, map_records
    from scanner.formats.fasta import read_records
    from scanner.parallel.executors import open_executor
    from scanner.sequences import to_dna
    from scanner.train.labelled import Labelled

    true, false = (
        {to_dna(x.upper()): name for name, x in read_records(path, MAX_LENGTH)}
        for path in (positives, negatives)
    )
    if shared := [x for x in false if x in true]:
        if len(shared) == len(false):
            raise DataError(f"every sequence of {negatives} is also in {positives}")
        log.warning(f"{negatives}: left out {len(shared):,} sequences that are also positives")
        false = {x: name for x, name in false.items() if x not in true}
    classes = []
    with open_executor(None, threads) as executor:
        for path, names in ((positives, true), (negatives, false)):
            records = ((name, x) for x, name in names.items())
            folded = map_records(fold_batch, records, executor, partial(progress, "Folding"))
            classes.append(hairpins := list(filter(is_hairpin, folded)))
            if not hairpins:
                raise DataError(f"{path} holds no hairpin: none forms {FEWEST_PAIRS} base pairs")
            if lost := len(names) - len(hairpins):
                log.warning(f"{path}: left out {lost:,} sequences with under {FEWEST_PAIRS} pairs")
    return Labelled.of(*classes)
