"""The cells of a GFF or BED line, as programs write them and as spreadsheets save them.

Each function raises ValueError, in words that a user can act on.
"""

import math
import re
from decimal import Decimal

_MOST_DIGITS = 15
_GROUPED = re.compile(r"[1-9][0-9]{0,2}((?:[,' \xa0\u202f][0-9]{3})+|(?:\.[0-9]{3}){2,})")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_DECIMAL = re.compile(r"\+?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,([0-9]{1,2}|[0-9]{4,})|-?0,[0-9]+|-?[0-9],[0-9]+[eE].*")


def trimmed(line: str) -> str:
    """Without outer space, or the quotes that a spreadsheet puts around a comment with a comma."""
    line = line.strip()
    return line[1:-1] if line.startswith('"#') and line.endswith('"') and "\t" not in line else line


def split_cells(line: str) -> list[str]:
    """By tabs, or by spaces where there is no tab."""
    cells = line.split("\t") if "\t" in line else line.split()
    cells = [cell.strip() for cell in cells]
    # R and spreadsheets quote cells. Quotes around the first alone are part of a name.
    if any(cell.startswith('"') for cell in cells[1:9]):
        return [x[1:-1].replace('""', '"') if x[:1] == x[-1:] == '"' else x for x in cells]
    return cells


def whole(text: str, what: str) -> int:
    """A whole number, in any spelling that keeps all its digits.

    >>> [whole(x, "it") for x in ("224935", "224,935", "224935.0", "2.24935E+05", "2e+05")]
    [224935, 224935, 224935, 224935, 200000]
    """
    if len(text) <= _MOST_DIGITS and text.isdecimal():
        return int(text)
    if len(text) <= 2 * _MOST_DIGITS:
        if _GROUPED.fullmatch(text):
            return whole(re.sub(r"\D", "", text), what)
        if _AMBIGUOUS.fullmatch(text):
            raise ValueError(f"{what} {text} is ambiguous: write it with no point")
        number = Decimal(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None
        if number is not None and number == int(number) < 10**_MOST_DIGITS:
            # R writes a round number, exactly, as 2e+05 if that is shorter.
            by_r = "e" in text and len(text) < len(str(int(number)))
            if int(number.as_tuple().exponent) > 0 and not by_r:
                raise ValueError(
                    f"{what} {text} has lost its last digits, as in a spreadsheet: "
                    "format the column as whole numbers, and save it again"
                )
            return int(number)
    raise ValueError(f"{what} must be a whole number, not {text[:30]!r}")


def span(start: str, end: str, origin: int) -> tuple[int, int]:
    """0-based and half-open, from a start that counts from `origin`."""
    first, last = whole(start, "the start") - origin, whole(end, "the end")
    if first < 0:
        raise ValueError("the start is 0, and GFF counts from 1")
    if last < first:
        raise ValueError(f"the end ({end}) comes before the start ({start})")
    return first, last


def score(text: str) -> float | None:
    if text in (".", "", "NA"):
        return None
    try:
        value = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError(f"the score must be a number or '.', not {text[:30]!r}")
    return value


def strand(text: str) -> str:
    """+, -, or '.' for either."""
    if text not in ("+", "-", ".", "?", "*", ""):
        raise ValueError(f"the strand must be +, - or '.', not {text[:30]!r}")
    return text if text in ("+", "-") else "."
