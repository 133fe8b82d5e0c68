"""Candidates from known families: a guide, and then its star."""

from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.scan.chunks import Strand
from scanner.scan.stars import find_stars, from_duplexes

LEAST_DUPLEX = 20  # one true duplex in a thousand scores less


def from_families(model: CladeModel, strand: Strand) -> Candidates:
    families, search = model.families, strand.search
    anchors, profiles = families.sought.find(strand.codes)
    own = strand.chunk.owns(anchors)
    duplexes = find_stars(
        strand.codes, anchors[own], families.side[profiles[own]], search.window, search.longest
    )
    return from_duplexes(model, strand, duplexes[duplexes.scores >= LEAST_DUPLEX])
