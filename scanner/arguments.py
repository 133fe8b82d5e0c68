"""Check the numbers that a caller of the API passes, which no parser has seen."""

from numbers import Integral, Real
from typing import Any

from scanner.errors import UsageError


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """
    >>> whole_number("--top", 2.5, 1)
    Traceback (most recent call last):
    scanner.errors.UsageError: --top must be a whole number, not 2.5
    """
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise UsageError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < least or (most is not None and number > most):
        allowed = f"at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise UsageError(f"{name} must be {allowed}, not {number}")
    return number


def real_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise UsageError(f"{name} must be a number, not {value!r}")
    return float(value)
