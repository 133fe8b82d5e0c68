"""A scan as one HTML file that needs no network.

The summary is plain HTML. The hits travel as compressed data, from which the page's script draws
only the rows in view, so the page holds every hit however many there are.
"""

import base64
import json
import zlib
from typing import Any

import jinja2

from scanner.hits import Hit, Scan
from scanner.report.layout import layout_steps
from scanner.report.summary import family_counts, format_bases, score_histogram


def render_report(scan: Scan, title: str) -> str:
    """The whole page, in ASCII."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scanner.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(bases=format_bases, count="{:,}".format)
    order = {name: index for index, name in enumerate(scan.lengths)}
    records = [_record(hit, order[hit.seqid]) for hit in scan.hits]
    steps = layout_steps(hit.structure for hit in scan.hits)
    page = environment.get_template("page.html").render(
        title=title,
        scan=scan,
        histogram=score_histogram(scan.hits),
        families=family_counts(scan),
        confident=sum(hit.score >= scan.default_min_score for hit in scan.hits),
        in_family=sum(hit.family is not None for hit in scan.hits),
        has_reads=any(hit.support for hit in scan.hits),
        supported=sum(hit.support.supported for hit in scan.hits if hit.support),
        hits=_pack(json.dumps(records, separators=(",", ":")).encode()),
        steps=_pack(steps.astype("<i2").tobytes()),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _record(hit: Hit, sequence_index: int) -> dict[str, Any]:
    """What the script shows of a hit. `start` is 1-based, as in GFF3 and genome browsers."""
    evidence, reads = hit.evidence, hit.support
    return {
        "id": hit.id,
        "rank": hit.rank,
        "seqid": hit.seqid,
        "sequenceIndex": sequence_index,
        "start": hit.start + 1,
        "end": hit.end,
        "strand": hit.strand,
        "score": hit.score,
        "mfe": hit.mfe,
        "copies": hit.copies,
        "family": hit.family,
        "sequence": hit.sequence.replace("T", "U"),
        "structure": hit.structure,
        "arms": [hit.offsets(arm) for arm in hit.arms],
        "guide": hit.arms.index(hit.guide_arm),
        "seed": hit.seed.replace("T", "U"),
        "evidence": [evidence.hairpin, evidence.family, evidence.repeat, evidence.cluster],
        "reads": reads
        and {
            "counts": [reads.reads_5p, reads.reads_3p],
            "precisions": [reads.precision_5p, reads.precision_3p],
            "supported": reads.supported,
        },
    }


def _pack(data: bytes) -> str:
    """Deflate and base64. No name in the data can then be taken for markup."""
    return base64.b64encode(zlib.compress(data, level=3)).decode()
