"""How many of its genes a genome keeps when it comes in an awkward form.

    python benchmarks/awkward.py DATA WORK [--docs docs] [--only forms]

Each form is scanned with the default cut-off. Its genes are those that the plain form finds.
"""

import numpy as np
from pages import header, row
from scans import Scans, by_default, command

from scanner.genome.readers import read_genome
from scanner.models.files import load_model
from scanner.sequences import N, reverse_complement

LETTERS = np.frombuffer(b"ACGTN", np.uint8)
TWO_BASE_CODES = np.frombuffer(b"RMWYMSRKSYKWNNN", np.uint8).reshape(5, 3)  # that hold each base
UNSURE, DIVERGENCE, PLOIDY = 0.002, 0.06, 6
CONTEXT = 400  # nt around a gene that is cut out
HOST = 4_000_000  # bases of plain sequence beside those, so that no small input's odds apply


class Genome:
    """A benchmark of one chromosome, and the hits of its plain scan that are known genes."""

    def __init__(self, scans: Scans, name: str) -> None:
        with read_genome([scans.genome(name)]) as genome:
            self.codes = genome.codes(0, genome.size)
        plain = by_default(scans.of(name))
        verdicts = scans.verdicts(name, plain)
        self.genes = [plain[k] for k in verdicts.finder if k >= 0]
        self.scanner, self.rng = scans.scanner(name), np.random.default_rng(0)
        families = load_model(scans.model(name)).of(plain.clade).families
        self.widespread = set(np.array(families.names)[families.widespread])

    def share(self, records: dict[str, np.ndarray], places: list[tuple[str, int]]) -> str:
        """How many of the places lie in a hit."""
        hits = by_default(
            self.scanner.scan({name: x.tobytes().decode() for name, x in records.items()})
        )
        found = sum(
            any(x.seqid == name and x.start <= at < x.end for x in hits) for name, at in places
        )
        return f"{found} of {len(places)}"

    def in_place(self, records: dict[str, np.ndarray]) -> str:
        return self.share(records, [("own", x.guide_arm.start + 10) for x in self.genes])

    def cut_out(self, pieces: list[tuple[np.ndarray, int]]) -> str:
        """Each piece is a record, with the place of its guide."""
        host = self.codes[:HOST].copy()
        for gene in self.genes:
            host[gene.start : gene.end] = N
        records = {str(k): LETTERS[x] for k, (x, _) in enumerate(pieces)} | {"host": LETTERS[host]}
        return self.share(records, [(str(k), at) for k, (_, at) in enumerate(pieces)])

    def unsure(self) -> str:
        letters = LETTERS[self.codes]
        at = np.flatnonzero(self.rng.random(len(letters), np.float32) < UNSURE)
        letters[at] = TWO_BASE_CODES[self.codes[at], self.rng.integers(3, size=len(at))]
        return self.in_place({"own": letters})

    def polyploid(self) -> str:
        records = {"own": LETTERS[self.codes]}
        for copy in range(1, PLOIDY):
            changed = (self.rng.random(len(self.codes), np.float32) < DIVERGENCE) & (self.codes < N)
            for gene in self.genes:
                changed[gene.start : gene.end] = False
            records[str(copy)] = LETTERS[
                self.codes ^ changed * self.rng.integers(1, 4, len(changed), np.uint8)
            ]
        return self.in_place(records)

    def flush(self) -> str:
        """From the first base of one arm to the last of the other."""
        spans = [(min(a.start for a in x.arms), max(a.end for a in x.arms), x) for x in self.genes]
        return self.cut_out([(self.codes[a:b], x.guide_arm.start + 10 - a) for a, b, x in spans])

    def long_loops(self) -> str:
        pieces = []
        for gene in (x for x in self.genes if x.family in self.widespread):
            ends = sorted(end for arm in gene.arms for end in (arm.start, arm.end))
            middle, start = (ends[1] + ends[2]) // 2, gene.start - CONTEXT
            for size in self.rng.integers(50, 301, 2):
                insert = self.codes[self.rng.integers(HOST, 2 * HOST) :][:size] & 3
                guide = gene.guide_arm.start + 10
                before, after = (
                    self.codes[gene.start - 12 : middle],
                    self.codes[middle : gene.end + 12],
                )
                flanks = (
                    reverse_complement(
                        self.codes[self.rng.integers(HOST, 2 * HOST) :][: CONTEXT - 12]
                    )
                    for _ in "53"
                )
                piece = np.concatenate([next(flanks), before, insert, after, next(flanks)])
                pieces.append((piece, guide - start + size * (guide > middle)))
        return self.cut_out(pieces)


def forms(scans: Scans) -> None:
    both = fly, plant = Genome(scans, "fly"), Genome(scans, "arabidopsis")
    header("genes kept", "fly", "arabidopsis")
    row("50 to 300 nt put into the loop (widespread families)", *(x.long_loops() for x in both))
    row("no base beyond the arms", *(x.flush() for x in both))
    row(f"{UNSURE:.1%} of bases as two-base codes", *(x.unsure() for x in both))
    row(
        "beside the other",
        *(
            x.in_place({"own": LETTERS[x.codes], "other": LETTERS[y.codes]})
            for x, y in (both, (plant, fly))
        ),
    )
    row(f"hexaploid, {DIVERGENCE:.0%} apart outside the genes", fly.polyploid(), "")


if __name__ == "__main__":
    command(__doc__, {"forms": forms})()
