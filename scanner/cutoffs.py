"""Keep the calls that pass. No cut-off changes a score, so a looser one gives a superset."""

import math
from dataclasses import asdict, replace
from typing import TypeVar

from scanner.arguments import real_number, whole_number
from scanner.errors import UsageError
from scanner.hits import Cutoffs, Scan

AnyScan = TypeVar("AnyScan", bound=Scan)


def valid_cutoffs(cutoffs: Cutoffs) -> Cutoffs:
    """The cut-offs in the types that are written out, if they make sense."""
    score, mfe, top = cutoffs.min_score, cutoffs.max_mfe, cutoffs.top
    score = None if score is None else real_number("--min-score", score)
    mfe = None if mfe is None else real_number("--max-mfe", mfe)
    if score is not None and not 0 <= score <= 1:
        raise UsageError(f"--min-score must be from 0 to 1, not {score}")
    if mfe is not None and not -math.inf < mfe <= 0:
        raise UsageError(f"--max-mfe must be a free energy of 0 or less, such as -20, not {mfe}")
    return Cutoffs(score, mfe, None if top is None else whole_number("--top", top, 1))


def overlay(first: Cutoffs, second: Cutoffs) -> Cutoffs:
    """Each limit of `first`, or of `second` where `first` sets none.

    >>> overlay(Cutoffs(min_score=0.9), Cutoffs(min_score=0.5, top=10))
    Cutoffs(min_score=0.9, max_mfe=None, top=10)
    """
    limits = {name: value for name, value in asdict(first).items() if value is not None}
    return replace(second, **limits)


def or_default(cutoffs: Cutoffs, scan: Scan) -> Cutoffs:
    """The cut-offs, with the scan's default score if they set none."""
    return overlay(cutoffs, Cutoffs(min_score=scan.default_min_score))


def apply_cutoffs(scan: AnyScan, cutoffs: Cutoffs) -> AnyScan:
    """The scan as if it had been made with `cutoffs`; limits that they don't set stay.

    Ranks are renumbered and IDs kept. Raises UsageError if that needs hits that `scan` has lost.
    """
    old, new = scan.cutoffs, valid_cutoffs(overlay(cutoffs, scan.cutoffs))
    min_score, max_mfe, top = _limits(new)
    old_min_score, old_max_mfe, old_top = _limits(old)
    kept = [hit for hit in scan.hits if hit.score >= min_score and hit.mfe <= max_mfe][: new.top]
    if min_score < old_min_score:
        raise _too_loose(f"--min-score {old.min_score}", f"--min-score {new.min_score}")
    if max_mfe > old_max_mfe:
        raise _too_loose(f"--max-mfe {old.max_mfe}", f"--max-mfe {new.max_mfe}")
    if top > old_top:
        raise _too_loose(f"--top {old.top}", f"--top {new.top}")
    # Calls that fell below the old top would move up into the places that an MFE limit frees.
    if len(scan.hits) == old_top and len(kept) < top and scan.hits[-1].score >= min_score:
        raise _too_loose(f"--top {old.top}", f"--max-mfe {new.max_mfe}")
    hits = (hit if hit.rank == n else replace(hit, rank=n) for n, hit in enumerate(kept, 1))
    return replace(scan, hits=tuple(hits), cutoffs=new)


def _limits(cutoffs: Cutoffs) -> tuple[float, float, float]:
    max_mfe = math.inf if cutoffs.max_mfe is None else cutoffs.max_mfe
    return cutoffs.min_score or 0, max_mfe, cutoffs.top or math.inf


def _too_loose(made_with: str, wanted: str) -> UsageError:
    return UsageError(
        f"these hits were made with {made_with}, so they lack calls that {wanted} would keep: "
        "scan again with --min-score 0 and no other cut-off, and filter that"
    )
