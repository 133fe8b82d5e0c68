"""Add up the terms into the log odds that a candidate in a genome is a gene."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scanner.errors import DataError
from scanner.evidence.adaptation import AdaptationTerm
from scanner.evidence.cluster import ClusterTerm
from scanner.evidence.density import DensityTerm
from scanner.evidence.family import FamilyTerm
from scanner.evidence.hairpin import HairpinTerm
from scanner.evidence.lineage import LineageTerm
from scanner.evidence.paralogues import ParalogueTerm
from scanner.evidence.reads.term import ReadsTerm
from scanner.evidence.repeat import RepeatTerm
from scanner.evidence.term import Candidates, Inputs, Odds, Term, total
from scanner.evidence.traits import TraitsTerm
from scanner.models.model import TermWeights

# In the order in which they are added. Each sees those before it.
TERMS: tuple[type[Term], ...] = (
    HairpinTerm,
    TraitsTerm,
    FamilyTerm,
    RepeatTerm,
    ReadsTerm,
    LineageTerm,
    ParalogueTerm,
    ClusterTerm,
    AdaptationTerm,
    DensityTerm,
)

CANDIDATE = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("reverse", bool),
        ("allele", np.uint8),  # of the bases that are not sure
        ("arms", np.int16, 4),  # from its 5' end: the 5p arm's start and end, then the 3p arm's
        ("guide", np.uint8),  # 0 for 5p, 1 for 3p
        ("unfolded", bool),  # among folded ones
        *(column for term in TERMS for column in term.columns.items()),
    ]
)


def terms_for(inputs: Inputs) -> list[type[Term]]:
    return [term for term in TERMS if term.has_input(inputs)]


@dataclass(frozen=True)
class Scorer:
    """A term that has no weights, as in an older model, adds nothing."""

    weights: TermWeights
    screen: TermWeights | None = None  # of the local terms, for candidates that are `unfolded`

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
        screen = {term.name: term for term in Scorer(self.screen or {}).terms if term.local}
        for term in self.terms:
            if term.has_input(inputs) if inputs else term.local:
                own = term.odds(candidates, odds, inputs)
                if term.name in screen:
                    before = screen[term.name].odds(candidates, odds, inputs)
                    own = np.where(candidates["unfolded"], before, own)
                odds[term.name] = own
        return odds

    def odds(self, candidates: Candidates, inputs: Inputs | None = None) -> Odds:
        return total(self.by_term(candidates, inputs))

    def best_case(self, candidates: Candidates) -> Odds:
        return self.odds(candidates) + sum(
            term.most(candidates) for term in self.terms if not term.local
        )


def by_heading(odds: Mapping[str, Odds], inputs: Inputs) -> dict[str, Odds]:
    """The terms' odds as hits report them."""
    headings = {term.heading: np.zeros_like(total(odds)) for term in terms_for(inputs)}
    for term in terms_for(inputs):
        headings[term.heading] += odds.get(term.name, 0)
    return headings
