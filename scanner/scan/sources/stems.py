"""Candidates from sequence alone: the sweep finds stems, and a tiny network sifts them."""

import numpy as np

from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.inference import run_network
from scanner.scan.chunks import Strand
from scanner.scan.pairing.gate import gate, with_spans
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import N
from scanner.stems import Stems

FLUSH = 6  # nt between a stem and an N


def from_stems(model: CladeModel, strand: Strand) -> Candidates:
    window = strand.search.window
    found = gate(model, sift(model, swept(model, strand), strand), window, strand.depths)
    return with_spans(*found, strand.codes, model.geometry.lower_stem, window)


def swept(model: CladeModel, strand: Strand) -> Stems:
    stems = sweep(strand.codes, strand.search.window, model.geometry.scoring)
    return stems[strand.chunk.owns(stems.apex)]


def sift(model: CladeModel, stems: Stems, strand: Strand) -> Stems:
    share = strand.chunk.tandem.share(stems.outer[:, 0], stems.outer[:, 1] + 1, strand.reverse)
    stems = stems[share <= model.limits.satellite]
    tokens = lay_out(stems, column_count(strand.search.window), model.geometry.flank).tokens
    # The sieve looks for a lower stem, which the end of a sequence may have cut off.
    beyond = stems.outer[:, :, None] + np.outer([-1, 1], np.arange(1, FLUSH + 1))
    flush = (stems.codes.take(beyond, mode="clip") == N).any(axis=(1, 2))
    logits = run_network(model.sieve, tokens, logit_only=True)[:, 0]
    return stems[flush | (logits >= model.limits.sieve)]
