"""Candidates from sequence alone: the sweep finds stems, and a tiny network sifts them."""

import numpy as np

from scanner.evidence.tandem import Tandem
from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import run_network
from scanner.scan.chunks import Strand
from scanner.scan.gate import gate
from scanner.scan.sweep import sweep
from scanner.stems import Stems


def from_stems(model: CladeModel, strand: Strand) -> Candidates:
    return gate(model, sift(model, swept(model, strand), strand), strand.window)


def swept(model: CladeModel, strand: Strand) -> Stems:
    stems = sweep(strand.codes, strand.window, model.geometry.scoring)
    return stems[strand.chunk.owns(stems.apex)]


def sift(model: CladeModel, stems: Stems, strand: Strand) -> Stems:
    columns = lay_out(stems, column_count(strand.window), model.geometry.flank)
    strength = model.families.match(stems.codes, columns).strength
    share = Tandem(strand.chunk.codes).share(
        stems.outer[:, 0], stems.outer[:, 1] + 1, strand.reverse
    )
    read = (share <= model.limits.satellite) | (strength >= model.families.rules.recognised)
    logits = run_network(model.sieve, columns.tokens[read], 1)[:, 0]
    credit = np.maximum(strength[read] - model.limits.family_credit, 0)
    return stems[read][logits + credit >= model.limits.sieve]
