"""Hits as GFF3 in the layouts of RefSeq and of miRBase. docs/annotate.md describes them."""

import re
from collections.abc import Iterator, Sequence

from scanner.formats.fields import arm_id, arm_name, hit_name
from scanner.formats.gff_header import escape_name, escape_value
from scanner.formats.output.gff_writer import Feature, feature_lines
from scanner.hits import Arm, Hit, Scan

LOCUS_TAG_DIGITS = 5


def ncbi_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """A gene for each hit, whose transcript is the hairpin, and the parent of its two arms."""
    prefix = scan.locus_tag or scan.prefix or "mirscan"
    inference = f"ab initio prediction:mirscan:{scan.version}"

    def features(hit: Hit) -> Iterator[Feature]:
        gene = f"gene-{hit.id}"
        shared = {"gene": hit_name(hit), "locus_tag": _locus_tag(prefix, hit)}

        def transcript(kind: str, part: Hit | Arm, **tags: str) -> Iterator[Feature]:
            # Without gene_id, gffread takes an arm's parent for a second gene.
            yield _feature(kind, part, **tags, **shared, gene_id=gene, inference=inference)
            yield _feature("exon", part, ID=f"exon-{tags['ID']}", Parent=tags["ID"], **shared)

        yield _feature(
            "gene", hit, ID=gene, Name=hit_name(hit), Note=_note(hit), gbkey="Gene", **shared,
            gene_biotype="miRNA",
        )  # fmt: skip
        yield from transcript(
            "primary_transcript", hit, ID=hit.id, Parent=gene, Name=hit_name(hit),
            gbkey="precursor_RNA", product=f"microRNA {hit_name(hit)} precursor",
        )  # fmt: skip
        for arm in hit.arms:
            yield from transcript(
                "miRNA", arm, ID=arm_id(hit, arm), Parent=hit.id, Name=arm_name(hit, arm),
                gbkey="ncRNA", ncRNA_class="miRNA", product=f"microRNA {arm_name(hit, arm)}",
            )  # fmt: skip

    yield "##gff-version 3\n"
    yield f"#!processor mirscan {escape_value(scan.version)}\n"
    yield from _sequence_lines(scan, hits)
    yield from feature_lines(scan, hits, by_position, features)


def mirbase_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """The rows of miRBase's genome files."""

    def features(hit: Hit) -> Iterator[Feature]:
        yield _feature("miRNA_primary_transcript", hit, ID=hit.id, Alias=hit.id, Name=hit_name(hit))
        for arm in hit.arms:
            label, name = arm_id(hit, arm), arm_name(hit, arm)
            yield _feature("miRNA", arm, ID=label, Alias=label, Name=name, Derives_from=hit.id)

    yield "##gff-version 3\n"
    # mirtop chooses its parser by this last word.
    yield f"# microRNAs: predicted by mirscan {escape_value(scan.version)}, laid out as miRBase\n"
    yield from _sequence_lines(scan, hits)
    yield from feature_lines(scan, hits, by_position, features)


def _sequence_lines(scan: Scan, hits: Sequence[Hit]) -> Iterator[str]:
    for name in dict.fromkeys(hit.seqid for hit in hits):
        yield f"##sequence-region {escape_name(name)} 1 {scan.lengths[name]}\n"


def _feature(kind: str, part: Hit | Arm, **tags: str) -> Feature:
    if escape_value(values := "".join(tags.values())) != values:  # seldom, so tried for all at once
        tags = {key: escape_value(x) for key, x in tags.items()}
    return kind, part, ";".join([f"{key}={x}" for key, x in tags.items() if x])


def _locus_tag(prefix: str, hit: Hit) -> str:
    """It follows the ID, so no cut-off changes it. `mir` keeps it from the proteins' numbers."""
    number = re.sub("[^A-Za-z0-9]", "", hit.id.removeprefix("mirscan-"))
    return f"{prefix}_mir{number:0>{LOCUS_TAG_DIGITS}}"


def _note(hit: Hit) -> str:
    notes = (
        hit.family and f"member of the {hit.family} family",
        hit.support and hit.support.supported and "supported by small-RNA reads",
    )
    return "; ".join(x for x in notes if isinstance(x, str))
