"""What a scan finds. Coordinates are 0-based, half-open and on the forward strand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

Strand = Literal["+", "-"]
Side = Literal["5p", "3p"]

SCORE_DECIMALS = 4
# miRBase numbers these plant families apart, but their guides differ by a base or two.
MERGED = {"MIR157": "MIR156", "MIR165": "MIR166", "MIR170": "MIR171"}


@dataclass(frozen=True, slots=True)
class Arm:
    """A predicted mature miRNA. It lies inside its hairpin."""

    side: Side
    start: int
    end: int
    extra: tuple[tuple[str, str], ...] = ()  # as a Hit's


class Evidence(Mapping[str, float]):
    """The terms of a score, as natural log odds to two decimals. The score is their sum's sigmoid.

    >>> evidence = Evidence(hairpin=1.5, family=2.0)
    >>> evidence.family, sum(evidence.values())
    (2.0, 3.5)
    """

    __slots__ = ("_terms",)

    def __init__(self, /, **terms: float) -> None:
        self._terms = terms

    def __getitem__(self, name: str) -> float:
        return self._terms[name]

    def __getattr__(self, name: str) -> float:
        if name.startswith("_") or name not in self._terms:
            raise AttributeError(f"the score has no term {name!r}")
        return self._terms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __hash__(self) -> int:
        return hash(frozenset(self._terms.items()))

    def __repr__(self) -> str:
        return f"Evidence({', '.join(f'{name}={odds}' for name, odds in self.items())})"


@dataclass(frozen=True, slots=True)
class ReadSupport:
    """What small-RNA reads say of a hit."""

    reads_5p: int
    reads_3p: int
    precision_5p: float  # share of the arm's reads with its commonest 5' end, to two decimals
    precision_3p: float
    supported: bool  # whether they meet the kingdom's criteria for a miRNA
    counts_5p: tuple[int, ...] = ()  # the arm's reads in each of the scan's libraries
    counts_3p: tuple[int, ...] = ()
    loci: int = 0  # places in the genome that the commonest read fits; 0 without reads
    stacks: tuple[tuple[int, int, int], ...] = ()  # the commonest spans of `sequence`, and counts


@dataclass(frozen=True, slots=True)
class LibraryCounts:
    """How much of a small-RNA library was of use."""

    name: str
    reads: int
    sized: int  # those of a miRNA's length
    placed: int  # those of `sized` that fit the genome


@dataclass(frozen=True, slots=True)
class Hit:
    """A candidate miRNA precursor."""

    id: str  # the same under every cut-off
    rank: int  # 1 is the best of the list that holds it
    seqid: str
    start: int
    end: int
    strand: Strand
    score: float  # 0 to 1, rounded to SCORE_DECIMALS
    mfe: float  # kcal/mol
    sequence: str  # upper-case DNA, 5' to 3' on the hit's strand
    structure: str
    copies: float  # relative to the input's depth, to one decimal
    family: str | None
    arms: tuple[Arm, Arm]  # 5p, then 3p
    guide: Side
    evidence: Evidence
    support: ReadSupport | None = None
    # From `annotate`:
    name: str | None = None
    known: str | None = None  # the known gene at this locus
    nearest: str | None = None  # the closest known mature sequence, and its mismatches
    context: str | None = None
    host_gene: str | None = None
    extra: tuple[tuple[str, str], ...] = ()  # GFF3 attributes that others added, still escaped

    def offsets(self, arm: Arm) -> tuple[int, int]:
        """The arm's span in `sequence`."""
        if self.strand == "+":
            return arm.start - self.start, arm.end - self.start
        return self.end - arm.end, self.end - arm.start

    @property
    def arm_offsets(self) -> tuple[tuple[int, int], ...]:
        return tuple(map(self.offsets, self.arms))

    def mature(self, arm: Arm) -> str:
        return self.sequence[slice(*self.offsets(arm))]

    @property
    def guide_arm(self) -> Arm:
        return self.arms[self.guide == "3p"]

    @property
    def seed(self) -> str:
        """Bases 2 to 8 of the guide."""
        return self.mature(self.guide_arm)[1:8]


@dataclass(frozen=True, slots=True)
class Cutoffs:
    """Which calls to keep. None sets no limit."""

    min_score: float | None = None
    max_mfe: float | None = None
    top: int | None = None


@dataclass(frozen=True, slots=True)
class Series:
    """Sequences whose names differ only in their numbers, as a saved scan sums them up."""

    count: int
    longest: int  # bases
    first: str = ""  # empty if the names follow no pattern
    last: str = ""


@dataclass(frozen=True)
class Scan:
    """A list of hits, best first, and how it was made."""

    hits: tuple[Hit, ...]
    version: str  # of mirscan
    model: str  # the name in the model's file
    clade: str  # animal, plant, virus, or animal+plant
    bases: int  # scanned, without N
    lengths: dict[str, int]  # of the input's sequences, in its order; see `series`
    cutoffs: Cutoffs  # those applied to `hits`
    default_min_score: float  # the model's, for this clade and this many bases
    conserved_families: tuple[str, ...]  # those that most of the clade's genomes hold
    regions: tuple[tuple[str, int, int], ...] = ()  # those scanned; none for the whole input
    libraries: tuple[LibraryCounts, ...] = ()
    circular: tuple[str, ...] = ()  # sequences on which a hit may run past the end, to the start
    weights: str = ""  # a checksum of the model, which tells two of one name apart
    prefix: str = ""  # of the hits' names, from `annotate`
    locus_tag: str = ""  # the prefix of NCBI's locus tags, likewise
    extra: tuple[str, ...] = ()  # GFF3 directives that others added
    # Only from a saved scan of many sequences: all but the longest. `lengths` may lack them.
    series: tuple[Series, ...] = ()
