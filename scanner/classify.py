"""Score ready-made hairpins, which have no flanks and no genome around them."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer
from scanner.evidence.tandem import variety
from scanner.folding import Hairpin, fold
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import CladeModel, Model
from scanner.parallel.executors import Executor
from scanner.progress import Progress, silent
from scanner.scan.fold import classify_hairpins
from scanner.scan.ranking import probability
from scanner.sequences import encode
from scanner.stems import main_stem

T = TypeVar("T")
Record = tuple[str, str]  # a name and its letters

MAX_LENGTH = 3_000  # nt; the longest in miRBase has 2,354, and folding takes cubic time
FEWEST_PAIRS = 10  # more than a mature miRNA can form alone; no model has learned from fewer
NO_HAIRPIN = -30.0  # the log odds of a sequence with fewer
# The cost of a fold goes about as the squared length, up to 1,000 nt.
BATCH_COST = 256 * 100**2
BATCH_RECORDS = 256
PARALLEL_BATCHES = 4  # fewer are done in about the time that a worker takes to start


class Verdict(NamedTuple):
    name: str
    score: float
    family: str
    clade: str  # whose classifier gave the score; empty if it serves both, or if none did
    hairpin: Hairpin


def classify_records(
    records: Iterable[Record],
    model: Model,
    clade: str,
    executor: Executor,
    progress: Progress = silent,
) -> Iterator[Verdict]:
    """A verdict for each record, in order. The executor's context is the model."""
    work = partial(_classify_batch, _clades_to_ask(model, clade))
    return map_records(work, records, executor, partial(progress, "Classifying"))


def map_records(
    work: Callable[[Any, list[Record]], list[T]],
    records: Iterable[Record],
    executor: Executor,
    progress: Callable[[int, int], None],
) -> Iterator[T]:
    """Hand out the records in batches. They wait on disk, so that a bad one is met at once."""
    with tempfile.TemporaryFile(prefix="mirscan-") as spool:
        count = total = done = 0
        for batch in _batches(records):
            pickle.dump(batch, spool)
            count, total = count + 1, total + len(batch)
        if count >= PARALLEL_BATCHES:
            executor.scale_up()
        spool.seek(0)
        for results in executor.map(work, (pickle.load(spool) for _ in range(count))):
            done += len(results)
            progress(done, total)
            yield from results


def fold_batch(_: object, batch: list[Record]) -> list[Hairpin]:
    return [fold(letters) if letters else Hairpin("", "", 0.0) for _, letters in batch]


def is_hairpin(hairpin: Hairpin) -> bool:
    return hairpin.structure.count("(") >= FEWEST_PAIRS


def hairpin_odds(
    model: CladeModel, hairpins: Sequence[Hairpin]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Each one's log odds if half of all hairpins were miRNAs, and its family or -1."""
    odds, families = np.full(len(hairpins), NO_HAIRPIN), np.full(len(hairpins), -1, np.int32)
    rows = [k for k, x in enumerate(hairpins) if is_hairpin(x)]
    if not rows:
        return odds, families
    hairpins = [hairpins[k] for k in rows]
    if model.classifier.stem_predictor:
        candidates = classify_hairpins(model, hairpins, model.geometry.window)[0]
        measures = bare_measures(candidates["logit"], hairpins, model.bare.most_index)
        logits = measures @ np.array(model.bare.slopes)
        logits += Scorer(model.weights).by_term(candidates)["family"]
        families[rows] = np.where(recognised(candidates), candidates["family"], -1)
    else:
        logits = model.classifier.logits(hairpins)
    odds[rows] = logits + model.bare.offset
    return odds, families


def bare_measures(
    logits: np.ndarray, hairpins: Sequence[Hairpin], most_index: float
) -> NDArray[np.float64]:
    """The networks' logit, then what they need not know of a stem that has passed the sweep.

    Those are MFE per base, that over the GC share, pairs per base, the log of the length, and two
    marks of a repeat, which a scan would see by its copies: monotony, and a long perfect helix.
    """
    mfe, gc, pairs, length = np.transpose(
        [
            (x.mfe, sum(map(x.sequence.count, "GC")), x.structure.count("("), len(x.sequence))
            for x in hairpins
        ]
    )
    index = np.maximum(mfe / np.maximum(gc, 1), -most_index)
    ends = np.cumsum(length, dtype=np.int64)
    words = variety(encode("".join(x.sequence for x in hairpins)), ends - length.astype(int), ends)
    helix = np.array([_longest_helix(x) for x in hairpins])
    repeat = [np.maximum(0.85 - words, 0), np.clip((helix - 18) / 6, 0, 4)]
    return np.column_stack(
        [logits, mfe / length, index, pairs / length, np.log(length / 100), *repeat]
    )


def _longest_helix(hairpin: Hairpin) -> int:
    """In Watson-Crick pairs."""
    longest = run = 0
    last = (0, 0)
    for i, j in main_stem(hairpin.structure):
        perfect = hairpin.sequence[i] + hairpin.sequence[j] in ("AU", "UA", "GC", "CG")
        run = perfect * (run * (last == (i - 1, j + 1)) + 1)
        longest, last = max(longest, run), (i, j)
    return longest


def _clades_to_ask(model: Model, clade: str) -> tuple[str, ...]:
    """The empty name stands for a classifier that both clades hold."""
    if clade != "auto":
        return (clade,)
    animal, plant = (model.of(x).classifier.to_tensors() for x in GEOMETRIES)
    same = animal.keys() == plant.keys() and all(np.array_equal(animal[k], plant[k]) for k in plant)
    return ("",) if same else tuple(GEOMETRIES)


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, cost = [], 0
    for record in records:
        batch.append(record)
        cost += len(record[1]) ** 2
        if cost >= BATCH_COST or len(batch) == BATCH_RECORDS:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _classify_batch(clades: Sequence[str], model: Model, batch: list[Record]) -> list[Verdict]:
    hairpins = fold_batch(model, batch)
    parts = [model.of(clade or "animal") for clade in clades]
    odds, families = zip(*(hairpin_odds(part, hairpins) for part in parts), strict=True)
    cost = parts[0].bare.either if len(parts) > 1 else 0
    verdicts = []
    for row, best in enumerate(np.argmax(odds, axis=0)):
        family, hairpin = families[best][row], hairpins[row]
        name = parts[best].families.names[family] if family >= 0 else ""
        clade = clades[best] if is_hairpin(hairpin) else ""
        verdicts.append(
            Verdict(batch[row][0], probability(odds[best][row] - cost), name, clade, hairpin)
        )
    return verdicts
