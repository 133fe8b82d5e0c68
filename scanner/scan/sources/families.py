"""Candidates from known families: a guide, and then its star."""

import numpy as np

from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.scan.chunks import Strand
from scanner.scan.pairing.stars import find_stars, from_duplexes

LEAST_DUPLEX = 20  # one true duplex in a thousand scores less
CHANCE_DUPLEX, PER_NAT = 35, 2.0  # a weak anchor needs a duplex that makes up what it lacks


def from_families(model: CladeModel, strand: Strand) -> Candidates:
    families, search = model.families, strand.search
    anchors, profiles, odds = families.sought.find(strand.codes)
    own = strand.chunk.owns(anchors)
    duplexes = find_stars(
        strand.codes, anchors[own], families.side[profiles[own]], search.window, search.longest
    )
    lacking = families.rules.sought - odds[own]
    least = np.where(lacking > 0, CHANCE_DUPLEX + PER_NAT * lacking, LEAST_DUPLEX)
    return from_duplexes(model, strand, duplexes[duplexes.scores >= least])
