"""Annotate a scan: known or novel, then names, then gene context."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scanner.annotate.context import add_context
from scanner.annotate.known import add_known, read_known
from scanner.annotate.naming import choose_names
from scanner.cutoffs import AnyScan
from scanner.errors import UsageError
from scanner.evaluate.known import Note

log = logging.getLogger(__name__)


def annotate(
    scan: AnyScan,
    prefix: str | None = None,
    known: Sequence[str | Path] = (),
    genes: str | Path | None = None,
    locus_tag: str | None = None,
    note: Note = log.info,
) -> AnyScan:
    """What an earlier run added stays, unless this one is given a new source for it."""
    _check_prefixes(prefix, locus_tag)
    settled = {
        hit.id: hit.name
        for hit in scan.hits
        if hit.name and (prefix is None or (hit.known and hit.name.startswith(hit.known)))
    }
    scan = replace(scan, prefix=prefix or scan.prefix, locus_tag=locus_tag or scan.locus_tag)
    reserved: set[str] = set()
    if known:
        files = read_known(known, scan, note)
        hits, settled = add_known(scan, files)
        scan, reserved = replace(scan, hits=hits), files.names
    names = choose_names(scan, settled, reserved)
    scan = replace(scan, hits=tuple(replace(hit, name=names[hit.id]) for hit in scan.hits))
    return scan if genes is None else replace(scan, hits=add_context(scan, genes))


def _check_prefixes(prefix: str | None, locus_tag: str | None) -> None:
    if prefix is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9]{0,19}", prefix):
        raise UsageError(
            f"--prefix must be a letter and up to 19 more letters or digits, such as Dpu, "
            f"not {prefix!r}"
        )
    if locus_tag is not None and not re.fullmatch("[A-Za-z][A-Za-z0-9]{2,11}", locus_tag):
        raise UsageError(
            "--locus-tag must be the prefix that is registered for the assembly: 3 to 12 letters "
            f"or digits, from a letter, not {locus_tag!r}"
        )
