"""Minimum free energy structures, from ViennaRNA."""

from dataclasses import dataclass

import RNA

from scanner.sequences import decode, encode


@dataclass(frozen=True, slots=True)
class Hairpin:
    """A folded sequence and its flanks, all upper-case RNA. Flanks may be short or empty."""

    sequence: str
    structure: str
    mfe: float  # kcal/mol
    upstream: str = ""
    downstream: str = ""


def fold_settings() -> RNA.md:
    """The settings of `RNAfold --noLP`: Turner 2004, 37 °C, dangles 2, no lonely pairs."""
    return RNA.md(noLP=1)


def fold(sequence: str, upstream: str = "", downstream: str = "") -> Hairpin:
    """Fold DNA or RNA of either case. The flanks are carried along, unfolded."""
    # ViennaRNA scores T unlike U in special loops.
    upstream, rna, downstream = (decode(encode(x)) for x in (upstream, sequence, downstream))
    structure, mfe = RNA.fold_compound(rna, fold_settings(), RNA.OPTION_MFE).mfe()
    return Hairpin(rna, structure, round(mfe, 2), upstream, downstream)
