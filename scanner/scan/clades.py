"""Give each record the model of its kingdom: by the families that it holds, or by composition."""

from dataclasses import dataclass

import numpy as np

from scanner.genome.pieces import PIECE, Part, cut
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.models.anchors import AnchorSearch
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import Model
from scanner.parallel.executors import map_on_threads
from scanner.scan.pairing.stars import PLAIN_DUPLEX, find_stars
from scanner.sequences import Codes, reverse_complement

PIECES, PIECE_LENGTH = 500, 2000  # sampled for the signature, and their nt
# Composition is believed this near a training genome, if the other kingdom is this many times
# further. Yeast is as near one kingdom as the other, and bacteria are near neither.
NEAR, LEAD = 0.14, 1.25
WITNESSES = 2  # widespread families that show a kingdom to be present
WITNESS_ANCHOR = 15.0  # nats in a Mb; with a plain duplex, chance gives one in a thousand inputs
BARREN = 20_000_000  # bases; so many without one such family overrule the composition
TELLING = 100_000  # bases; a shorter record's composition does not overrule its neighbours'
SIGNATURE_BASES = 300_000  # of a record
LONGEST_VIRUS = 500_000  # bases; the herpesviruses that have most viral miRNAs reach half of it
MARGIN = 700  # nt; more than any hairpin


@dataclass(frozen=True)
class Assignment:
    clade: str  # as it is reported
    model: str  # the clade of the model that scans it
    part: Part


def assign_clades(genome: Genome, model: Model, clade: str, threads: int) -> list[Assignment]:
    """A record whose kingdom is unclear gets both models."""
    whole = Part.whole(genome)
    if clade != "auto":
        return [Assignment(clade, clade, whole)]
    witnesses = _witnesses(whole, model, threads)
    present = [x for x in GEOMETRIES if len({name for _, name in witnesses[x]}) >= WITNESSES]
    if not present:
        return _by_composition(whole, model, witnesses)
    holds = {
        x: np.isin(np.arange(len(genome.names)), [k for k, _ in witnesses[x]]) for x in GEOMETRIES
    }
    undecided = ~(holds["animal"] | holds["plant"])
    chosen = {x: holds[x] | (undecided & (x in present)) | (present == [x]) for x in GEOMETRIES}
    for record in np.flatnonzero(
        undecided & (genome.lengths >= (TELLING if len(present) == 1 else TELLING // 10))
    ):
        start = genome.offsets[record] + max(genome.lengths[record] - SIGNATURE_BASES, 0) // 2
        end = 2 * genome.offsets[record] + genome.lengths[record] - start
        if kingdom := _clear_kingdom(model, genome.codes(start, end)):
            for other in GEOMETRIES:
                chosen[other][record] = other == kingdom or present == [other]
    return [Assignment(x, x, Part(genome, own)) for x, own in chosen.items() if own.any()]


def _by_composition(
    whole: Part, model: Model, witnesses: dict[str, set[tuple[int, str]]]
) -> list[Assignment]:
    """A small input with no widespread family may be a virus, and is scanned as one."""
    seen = [x for x in GEOMETRIES if witnesses[x]]
    kingdom = _clear_kingdom(model, whole.samples(PIECES, PIECE_LENGTH).ravel())
    if kingdom and (kingdom in seen or whole.bases < BARREN):
        kingdoms = [x for x in GEOMETRIES if x == kingdom or x in seen]
    else:
        kingdoms = list(GEOMETRIES)
    small = whole.bases < model.animal.limits.small_input
    viral = small and not seen and whole.genome.lengths.max(initial=0) <= LONGEST_VIRUS
    return [Assignment(x, "virus" if viral and x == "animal" else x, whole) for x in kingdoms]


def _clear_kingdom(model: Model, codes: Codes) -> str | None:
    distance = model.signatures.distances(codes)
    nearer, further = sorted(distance, key=distance.__getitem__)
    return nearer if distance[nearer] < min(NEAR, distance[further] / LEAD) else None


def _witnesses(whole: Part, model: Model, threads: int) -> dict[str, set[tuple[int, str]]]:
    """For each kingdom, the records that hold a sure gene of a widespread family, and its name."""
    least = WITNESS_ANCHOR + np.log(max(whole.bases / 1e6, 1)) / 2
    owners = [(x, model.of(x).families) for x in GEOMETRIES]
    wanted = AnchorSearch.of(
        np.concatenate([own.seed for _, own in owners]),
        np.concatenate([own.anchor_odds for _, own in owners]),
        np.concatenate([np.where(own.widespread[own.family], least, np.inf) for _, own in owners]),
    )
    firsts = np.cumsum([0, *(len(own.seed) for _, own in owners)])

    def search(span: Span) -> list[tuple[str, int, str]]:
        found = []
        forward = whole.codes(span[0] - MARGIN, span[1] + MARGIN)
        for reverse, codes in enumerate((forward, reverse_complement(forward))):
            anchors, profiles, _ = wanted.find(codes)
            places = span[0] - MARGIN + (len(codes) - 1 - anchors if reverse else anchors)
            for (kingdom, own), first in zip(owners, firsts, strict=False):
                rows = np.flatnonzero((profiles >= first) & (profiles < first + len(own.seed)))
                sides, window = own.side[profiles[rows] - first], model.of(kingdom).geometry.window
                duplexes = find_stars(codes, anchors[rows], sides, window, window)
                for row in rows[duplexes.scores >= PLAIN_DUPLEX]:
                    name = own.names[own.family[profiles[row] - first]]
                    found.append((kingdom, int(whole.records_of(places[row])), name))
        return found

    pieces = map_on_threads(search, cut([(0, whole.genome.size)], 8 * PIECE), threads)
    found = [witness for piece in pieces for witness in piece]
    return {
        x: {(record, name) for kingdom, record, name in found if kingdom == x} for x in GEOMETRIES
    }
