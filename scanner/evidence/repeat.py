"""Copies, tandem arrays and monotony: most false hairpins are repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.copies import count_copies
from scanner.evidence.family import shares, sureness
from scanner.evidence.tandem import Tandem, variety
from scanner.evidence.term import Candidates, Inputs, Odds, Term
from scanner.sequences import Codes


@dataclass(frozen=True)
class RepeatTerm(Term):
    """A sure member of a widespread family is excused, as miR-430 and MIR395 need to be."""

    name = heading = "repeat"
    costly = True
    columns: ClassVar = {
        "tandem": float,  # from 0, to 1 inside a tandem array
        "variety": float,  # its distinct 4-mers, as a share of those of random sequence
        "copies": float,
        "excess": float,  # log of how much commoner its words are than chance makes them
    }

    excess: float  # for the first copies, which say the most
    many: float  # for each alike
    tandem: float
    tandem_noise: float  # what plain sequence reaches by chance
    monotony: float  # for the variety that it lacks
    excuse: float  # the share of the penalty that an excused candidate still pays

    @classmethod
    def measure_chunk(cls, candidates: Candidates, codes: Codes, tandem: Tandem) -> None:
        starts, ends = candidates["start"].copy(), candidates["end"].copy()
        candidates["tandem"] = tandem.share(starts, ends, False)
        candidates["variety"] = variety(codes, starts, ends)

    @classmethod
    def measure(cls, candidates: Candidates, inputs: Inputs) -> None:
        count_copies(inputs.part, candidates, inputs.model.copy_rules, inputs.threads)

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        penalty = (
            self.excess * np.log1p(2 * candidates["excess"]) / 2 + self.many * candidates["excess"]
        )
        penalty += self.tandem * np.maximum(candidates["tandem"] - self.tandem_noise, 0)
        penalty += self.monotony * np.maximum(1 - candidates["variety"], 0)
        sure, (new, known) = (
            sureness(candidates) * candidates["widespread"],
            shares(earlier["family"]),
        )
        return np.logaddexp(new - penalty, known - (1 - (1 - self.excuse) * sure) * penalty)
