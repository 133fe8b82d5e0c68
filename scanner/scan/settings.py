"""What to look for in a genome. Cut-offs are not here: they apply to a finished scan."""

from dataclasses import dataclass

CLADES = ("auto", "animal", "plant", "virus")
WINDOW_LIMITS = (60, 600)  # nt
STEP_LIMITS = (1, 10_000)  # nt; a unit of work holds hundreds of steps


@dataclass(frozen=True)
class Settings:
    clade: str = "auto"
    window: int | None = None  # nt, the longest hairpin; None follows the clade
    exhaustive: bool = False
    step: int = 20  # nt between the windows of an exhaustive scan
    skip_masked: bool = False
    chunk_size: int = 1_000_000  # bases in a unit of work; it never changes the result
