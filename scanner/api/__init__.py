"""The Python interface. docs/python.md has examples."""

from typing import TYPE_CHECKING, Any

from scanner.api.results import Result, read_hits
from scanner.errors import DataError, MirscanError, UsageError
from scanner.hits import Arm, Hit

if TYPE_CHECKING:
    from scanner.api.scanning import Scanner

__all__ = [
    "Arm",
    "DataError",
    "Hit",
    "MirscanError",
    "Result",
    "Scanner",
    "UsageError",
    "read_hits",
]


def __getattr__(name: str) -> Any:
    """Load the scan's libraries for those who scan, and not for those who only read hits."""
    if name != "Scanner":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scanner.api.scanning import Scanner

    return Scanner
