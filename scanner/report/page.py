"""A scan as one HTML file that needs no network.

The summary is plain HTML. The hits travel as compressed data, from which the page's script draws
only the rows in view, so the page holds every hit however many there are.
"""

from collections.abc import Iterator

import jinja2

from scanner.annotate.lineages import completeness, family_of, natural_order
from scanner.hits import Scan
from scanner.report import summary
from scanner.report.packing import packed_scan


def render_report(scan: Scan, title: str) -> Iterator[bytes]:
    """The page, piece by piece, in ASCII."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scanner.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        about=summary.about, bases=summary.format_bases, brief=summary.brief, count="{:,}".format
    )
    counted_as = {hit.family: family_of(hit) for hit in scan.hits if hit.family}
    families = {*counted_as, *filter(None, counted_as.values())}
    pieces = environment.get_template("page.html").generate(
        title=title,
        scan=scan,
        totals=summary.totals(scan),
        histogram=summary.score_histogram(scan.hits),
        families=completeness(scan),
        listed_families=sorted(sorted(families), key=natural_order),
        packed=packed_scan(scan, title, counted_as),
    )
    return (piece.encode("ascii", "xmlcharrefreplace") for piece in pieces)
