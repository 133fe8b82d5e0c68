"""A scan's figures as JSON, for pipelines. MultiQC reads the same file as custom content."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scanner.annotate.lineages import completeness, cutoff, genes
from scanner.errors import UsageError
from scanner.formats.output.outputs import open_output, writing
from scanner.hits import Scan

FORMAT_VERSION = 1
# The columns of MultiQC's table: each one's title and meaning.
COLUMNS = {
    "hits": ("Hits", "Candidate precursors that passed the cut-offs"),
    "expected_false": ("Expected false", "The sum of each hit's chance of being no gene"),
    "in_families": ("In families", "Hits that belong to a known family"),
    "supported": ("Supported", "Hits whose reads meet the criteria for a miRNA"),
    "lineage": ("Lineage", "Inferred from the families found"),
    "families_found": ("Families found", "Of those expected in the lineage"),
    "families_expected": ("Families expected", "Those that nearly all of the lineage has"),
    "reads": ("Reads", "In all small-RNA libraries"),
    "reads_placed": ("Reads placed", "Those of a miRNA's length that fit the genome"),
}


def summarise(scan: Scan, settings: Mapping[str, Any] = {}) -> dict[str, Any]:
    """The scan's figures. `settings` are those that the scan itself does not record."""
    hits, families = scan.hits, completeness(scan)
    return {
        "format": FORMAT_VERSION,
        "version": scan.version,
        "settings": {
            **settings,
            "model": scan.model,
            "weights": scan.weights or None,
            "clade": scan.clade,
            **asdict(scan.cutoffs),
            "default_min_score": scan.default_min_score,
            "regions": [f"{name}:{start + 1}-{end}" for name, start, end in scan.regions],
        },
        "counts": {
            "bases": scan.bases,
            "hits": len(hits),
            "above_cutoff": len(genes(scan)),
            "expected_false": round(sum((1 - hit.score for hit in hits), 0.0), 1),
            "in_families": sum(bool(hit.family) for hit in hits),
            "supported": sum(bool(hit.support and hit.support.supported) for hit in hits),
            "known": sum(bool(hit.known) for hit in hits),
            "contexts": dict(Counter(hit.context for hit in hits if hit.context).most_common()),
        },
        "completeness": {
            "lineage": families.lineage,
            "cutoff": cutoff(scan),
            "expected": len(families.expected),
            "found": len(families.found),
            "missing": list(families.missing),
            "families": families.counts,
        },
        "libraries": [
            asdict(library) | {"in_arms": _reads_in_arms(scan, number)}
            for number, library in enumerate(scan.libraries)
        ],
    }


@contextmanager
def open_summary(
    path: str | Path | None, inputs: Iterable[str | Path], beside: str | Path
) -> Iterator[Callable[[Scan, Mapping[str, Any]], None]]:
    """Check `path` now, and yield the function that writes a summary to it, if there is one.

    `beside` is where the hits go.
    """
    if path is None:
        yield lambda scan, settings: None
        return
    if os.path.realpath(path) == os.path.realpath(beside):
        raise UsageError("the summary and the hits cannot go to the same place")
    with open_output(path, "json", inputs) as file:

        def write(scan: Scan, settings: Mapping[str, Any]) -> None:
            summary = summarise(scan, settings)
            summary |= _for_multiqc(summary, Path(path).stem.removesuffix("_mqc"))
            with writing(path):
                file.write(json.dumps(summary, indent=2).encode() + b"\n")

        yield write


def _reads_in_arms(scan: Scan, library: int) -> int:
    supports = (hit.support for hit in scan.hits if hit.support)
    return sum(arm[library] for x in supports for arm in (x.counts_5p, x.counts_3p) if arm)


def _for_multiqc(summary: dict[str, Any], sample: str) -> dict[str, Any]:
    families, libraries = summary["completeness"], summary["libraries"]
    row = {name: summary["counts"][name] for name in ("hits", "expected_false", "in_families")}
    row["lineage"] = families["lineage"]
    if families["expected"]:
        row |= {"families_found": families["found"], "families_expected": families["expected"]}
    if libraries:
        row["supported"] = summary["counts"]["supported"]
        row["reads"] = sum(x["reads"] for x in libraries)
        row["reads_placed"] = sum(x["placed"] for x in libraries)
    return {
        "id": "mirscan",
        "section_name": "mirscan",
        "description": "microRNA precursors found in each genome.",
        "plot_type": "table",
        "pconfig": {"id": "mirscan_table", "title": "mirscan: precursors and families"},
        "headers": {
            name: {"title": title, "description": meaning, "format": "{:,.0f}"}
            for name, (title, meaning) in COLUMNS.items()
        },
        "data": {sample: row},
    }
