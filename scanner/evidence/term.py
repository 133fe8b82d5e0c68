"""What a kind of evidence must offer. docs/contributing.md shows how to add one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.reads.index import Reads
from scanner.evidence.tandem import Tandem
from scanner.genome.pieces import Part
from scanner.models.model import CladeModel
from scanner.sequences import Codes

Candidates = np.ndarray  # a table with the columns of `scorer.CANDIDATE`
Odds = NDArray[np.float64]  # natural log odds, one for each candidate


@dataclass(frozen=True)
class Inputs:
    """What a term may consult beyond the candidates."""

    part: Part
    model: CladeModel
    scanned: int  # bases of the part; fewer than all in a scan of regions
    reads: Reads | None = None
    threads: int = 1


@dataclass(frozen=True)
class Term:
    """The fields of a subclass are its weights, which the model file holds under `name`.

    Candidates come in order of start.
    """

    name: ClassVar[str]
    heading: ClassVar[str]  # hits report it as part of `evidence_<heading>`
    columns: ClassVar[Mapping[str, object]] = {}  # what it measures, and the type of each
    local: ClassVar[bool] = True  # whether its chunk alone can tell the most that it will add
    vetoes: ClassVar[bool] = True  # whether poor odds of its own can keep a candidate from the fold
    costly: ClassVar[bool] = False  # its `measure` skips the hopeless, unless a term `waits`

    @classmethod
    def has_input(cls, inputs: Inputs) -> bool:
        """A term whose input is absent measures nothing, adds nothing and is not reported."""
        return True

    def most(self, candidates: Candidates) -> float | Odds:
        """The most that a term which is not local can add. A chunk keeps what that would save."""
        raise NotImplementedError

    def insists(self, odds: Odds) -> NDArray[np.bool_]:
        """Which candidates are folded whatever the other terms say, given this one's odds."""
        return np.zeros(len(odds), bool)

    def waits(self, candidates: Candidates) -> NDArray[np.bool_]:
        """Which candidates could gain in this term from what a costly one has yet to measure."""
        return np.zeros(len(candidates), bool)

    @classmethod
    def measure_chunk(cls, candidates: Candidates, codes: Codes, tandem: Tandem) -> None:
        """Fill in the columns that need only nearby sequence. Positions are in `codes`."""

    @classmethod
    def measure(cls, candidates: Candidates, inputs: Inputs) -> None:
        """Fill in the columns that need the whole input. Positions are in the spool."""

    @classmethod
    def measure_again(cls, candidates: Candidates, inputs: Inputs) -> None:
        """Bring the columns up to date after the fold, which may move the arms."""

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        """What to add to the `earlier` terms. A local term may be asked without `inputs`."""
        raise NotImplementedError


def chance_of(odds: Odds | float) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -odds))


def total(terms: Mapping[str, Odds]) -> Odds:
    return np.sum(list(terms.values()), axis=0)
