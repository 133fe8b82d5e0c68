"""The hits of a scan, which can filter and write themselves."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from scanner.cutoffs import apply_cutoffs, or_default, overlay
from scanner.errors import UsageError
from scanner.formats.fields import FIELDS, TERMS
from scanner.formats.gff import read_scan
from scanner.formats.output.destinations import open_destination
from scanner.formats.output.layouts import Layout
from scanner.formats.output.writers import scan_lines
from scanner.formats.profiles import Profile, load_profile
from scanner.hits import Cutoffs, Hit, Scan

if TYPE_CHECKING:
    import numpy as np

    from scanner.annotate.lineages import Completeness

log = logging.getLogger(__name__)


class Result(Scan):
    """A Scan that is also a sequence of its hits, best first."""

    @classmethod
    def of(cls, scan: Scan) -> Self:
        return cls(**vars(scan))

    def __len__(self) -> int:
        return len(self.hits)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} hits in {self.bases:,} bases, {self.clade}>"

    def filter(
        self,
        *,
        min_score: float | None = None,
        max_mfe: float | None = None,
        top: int | None = None,
        profile: str | Path | None = None,
    ) -> Self:
        """What a scan with these stricter cut-offs would give. Looser ones raise UsageError."""
        cutoffs = Cutoffs(min_score, max_mfe, top)
        if profile is not None:
            tuned = load_profile(profile)
            self._check_fit(tuned, str(profile))
            cutoffs = or_default(overlay(cutoffs, tuned.cutoffs), self)
        return apply_cutoffs(self, cutoffs)

    def annotate(
        self,
        *,
        prefix: str | None = None,
        known: str | Path | Iterable[str | Path] = (),
        genes: str | Path | None = None,
        locus_tag: str | None = None,
    ) -> Self:
        """The hits with names, and what the files say of them, as from `mirscan annotate`."""
        from scanner.annotate.pipeline import annotate

        paths = [known] if isinstance(known, str | Path) else list(known)
        return annotate(self, prefix, paths, genes, locus_tag)

    def families(self, lineage: str | None = None) -> "Completeness":
        """The genes of each family, and those missing, as from `mirscan families`."""
        from scanner.annotate.lineages import completeness

        return completeness(self, lineage)

    def summary(self) -> dict[str, Any]:
        """The figures that `--summary` writes."""
        from scanner.annotate.summary import summarise

        return summarise(self)

    def rows(self) -> list[dict[str, Any]]:
        """Each hit's values, flat and with the same keys. `pandas.DataFrame(result)` has these."""
        rows = [_row(hit) for hit in self.hits]
        blank = dict.fromkeys(key for row in rows for key in row)
        return [blank | row for row in rows]

    def __array__(self, dtype: object = None, copy: object = None) -> "np.ndarray":
        """The rows as dataclasses: pandas asks for this, and makes a column of each field."""
        import numpy as np

        rows = self.rows()
        record = make_dataclass("Row", rows[0] if rows else ())
        return np.array([record(**row) for row in rows], object)

    def write(
        self,
        target: str | Path | TextIO,
        format: str | None = None,
        *,
        sort: str = "position",
        track_line: bool = False,
    ) -> None:
        """Write to an open text file, or to a path as `mirscan -o` does."""
        if isinstance(target, str | Path):
            with open_destination(target, Layout.of(target, format, sort, track_line)) as write:
                write(self)
        else:
            target.writelines(scan_lines(self, Layout.of("-", format, sort, track_line)))

    def _check_fit(self, profile: Profile, name: str) -> None:
        for what, wanted, used in (
            ("model", profile.model, self.model),
            ("clade", profile.clade, self.clade),
        ):
            if wanted not in (None, used):
                raise UsageError(
                    f"the profile {name} is for the {what} {wanted}, and these hits were scored "
                    f"as {used}: scan again with --profile {name}"
                )
        warn_of_other_weights(profile, name, self.weights)


def warn_of_other_weights(profile: Profile, name: str | Path, weights: str) -> None:
    """A profile without a checksum is older than any model that reports one."""
    if profile.weights != weights:
        log.warning(
            f"the profile {name} was tuned for other weights of the model {profile.model}, so its "
            "cut-offs may not fit these scores; tune again"
        )


def _row(hit: Hit) -> dict[str, Any]:
    row = {key: getattr(hit, key) for key in ("id", "name", "seqid", "start", "end", "strand")}
    row["score"] = hit.score
    for field in FIELDS:
        if field is TERMS:
            row |= {field.name + term: odds for term, odds in hit.evidence.items()}
        elif part := hit if field.part == "hit" else getattr(hit, field.part):
            row[field.name] = getattr(part, field.member)
    return row | {f"mature_{arm.side}": hit.mature(arm) for arm in hit.arms}


def read_hits(path: str | Path) -> Result:
    """Read the GFF3 of an earlier scan, plain or compressed."""
    return Result.of(read_scan(path))
