"""The hits of a scan, which can filter and write themselves."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self, TextIO

from scanner.cutoffs import apply_cutoffs, or_default, overlay
from scanner.errors import UsageError
from scanner.formats.destinations import open_destination
from scanner.formats.gff import read_scan
from scanner.formats.layouts import Layout
from scanner.formats.profiles import Profile, load_profile
from scanner.formats.writers import scan_lines
from scanner.hits import Cutoffs, Hit, Scan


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


def read_hits(path: str | Path) -> Result:
    """Read the GFF3 of an earlier scan, plain or compressed."""
    return Result.of(read_scan(path))
