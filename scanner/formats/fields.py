"""A hit's values as text. GFF3 attributes and TSV columns share these names and precisions."""

from scanner.hits import SCORE_DECIMALS, Hit

FIELDS = (
    "score",
    "rank",
    "family",
    "mfe",
    "copies",
    "guide",
    "seed",
    "arms",
    "evidence_hairpin",
    "evidence_family",
    "evidence_repeat",
    "evidence_cluster",
    "reads_5p",
    "reads_3p",
    "precision_5p",
    "precision_3p",
    "supported",
    "sequence",
    "structure",
)


def hit_fields(hit: Hit) -> dict[str, str]:
    """The text of each of FIELDS, in order. It is empty where the hit has no such value."""
    evidence = hit.evidence
    fields = dict.fromkeys(FIELDS, "")
    fields.update(
        score=f"{hit.score:.{SCORE_DECIMALS}f}",
        rank=str(hit.rank),
        family=hit.family or "",
        mfe=f"{hit.mfe:z.2f}",
        copies=f"{hit.copies:.1f}",
        guide=hit.guide,
        seed=hit.seed,
        arms=",".join(f"{start + 1}-{end}" for start, end in map(hit.offsets, hit.arms)),
        evidence_hairpin=f"{evidence.hairpin:z.2f}",
        evidence_family=f"{evidence.family:z.2f}",
        evidence_repeat=f"{evidence.repeat:z.2f}",
        evidence_cluster=f"{evidence.cluster:z.2f}",
        sequence=hit.sequence,
        structure=hit.structure,
    )
    if support := hit.support:
        fields.update(
            reads_5p=str(support.reads_5p),
            reads_3p=str(support.reads_3p),
            precision_5p=f"{support.precision_5p:.2f}",
            precision_3p=f"{support.precision_3p:.2f}",
            supported="yes" if support.supported else "no",
        )
    return fields
