"""Add up the terms into the log odds that a candidate in a genome is a gene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scanner.errors import DataError
from scanner.evidence.cluster import ClusterTerm
from scanner.evidence.family import FamilyTerm
from scanner.evidence.hairpin import HairpinTerm
from scanner.evidence.repeat import RepeatTerm
from scanner.evidence.term import Candidates, Inputs, Odds, Term, total
from scanner.models.model import TermWeights

# In the order in which they are added. Each sees those before it.
TERMS: tuple[type[Term], ...] = (
    HairpinTerm,
    FamilyTerm,
    RepeatTerm,
    ClusterTerm,
)

CANDIDATE = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("reverse", bool),
        *(column for term in TERMS for column in term.columns.items()),
    ]
)


@dataclass(frozen=True)
class Scorer:
    """A term that has no weights, as in an older model, adds nothing."""

    weights: TermWeights

    @cached_property
    def terms(self) -> list[Term]:
        if unknown := set(self.weights) - {term.name for term in TERMS}:
            raise DataError(
                f"the model weighs evidence that is unknown here ({min(unknown)}); upgrade mirscan"
            )
        return [term(**self.weights[term.name]) for term in TERMS if term.name in self.weights]

    def by_term(self, candidates: Candidates, inputs: Inputs | None = None) -> dict[str, Odds]:
        """Without `inputs`, the local terms alone."""
        odds: dict[str, Odds] = {}
        for term in self.terms:
            if inputs or term.local:
                odds[term.name] = term.odds(candidates, odds, inputs)
        return odds

    def odds(self, candidates: Candidates, inputs: Inputs | None = None) -> Odds:
        return total(self.by_term(candidates, inputs))

    def best_case(self, candidates: Candidates) -> Odds:
        return self.odds(candidates) + sum(term.most for term in self.terms if not term.local)

    def by_heading(self, candidates: Candidates, inputs: Inputs) -> dict[str, Odds]:
        odds = self.by_term(candidates, inputs)
        headings = {term.heading: np.zeros(len(candidates)) for term in TERMS}
        for term in self.terms:
            headings[term.heading] += odds[term.name]
        return headings
