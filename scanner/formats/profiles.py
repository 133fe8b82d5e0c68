"""Profiles: the cut-offs tuned for one species and one model, as TOML."""

import difflib
import json
import math
import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scanner.errors import DataError
from scanner.formats.text import read_lines
from scanner.hits import Cutoffs, Scan

PROFILE_VERSION = 1
PROFILE_CLADES = ("animal", "plant", "virus")
SHIPPED_FOLDER = Path(__file__).parent.parent / "profiles"
MOST_CHARACTERS = 100_000  # a profile has a few hundred

# What each key must hold, in words and as a test.
_KEYS = {
    "version": (f"a number, such as {PROFILE_VERSION}", lambda x: type(x) is int and x >= 1),
    "model": ("a model's name in quotes", lambda x: isinstance(x, str) and x != ""),
    "weights": ("a model's checksum in quotes", lambda x: isinstance(x, str)),
    "clade": ('"animal", "plant" or "virus"', lambda x: x in PROFILE_CLADES),
    "min_score": ("a number from 0 to 1", lambda x: type(x) in (int, float) and 0 <= x <= 1),
    "max_mfe": (
        "a negative number of kcal/mol",
        lambda x: type(x) in (int, float) and -math.inf < x <= 0,
    ),
    "top": ("a whole number, 1 or more", lambda x: type(x) is int and x >= 1),
}


@dataclass(frozen=True)
class Profile:
    model: str  # the name of the model whose scores the cut-offs fit
    clade: str | None
    cutoffs: Cutoffs
    weights: str = ""  # that model's checksum, if it is known


def profile_of(scan: Scan, cutoffs: Cutoffs) -> Profile:
    """The profile that applies `cutoffs` to scans like this one."""
    clade = scan.clade if scan.clade in PROFILE_CLADES else None
    return Profile(scan.model, clade, cutoffs, scan.weights)


def shipped_profiles() -> list[str]:
    return sorted(path.stem for path in SHIPPED_FOLDER.glob("*.toml"))


def load_profile(name_or_path: str | Path) -> Profile:
    """Read a shipped profile by name, or any profile by path."""
    source = str(name_or_path)
    if isinstance(name_or_path, str) and source.lower() in shipped_profiles():
        name_or_path = SHIPPED_FOLDER / f"{source.lower()}.toml"
    elif not os.path.exists(source):
        names = ", ".join(shipped_profiles())
        raise DataError(f"{source}: no such profile; give a file from `mirscan tune`, or {names}")
    table = _read_table(name_or_path)
    _check(table, source)
    min_score, max_mfe = (float(table[k]) if k in table else None for k in ("min_score", "max_mfe"))
    cutoffs = Cutoffs(min_score, max_mfe, table.get("top"))
    return Profile(table["model"], table.get("clade"), cutoffs, table.get("weights", ""))


def _read_table(path: str | Path) -> dict[str, Any]:
    lines, size = [], 0
    for _, line in read_lines(path):
        size += len(line) + 1
        if size > MOST_CHARACTERS:
            raise DataError(f"{path}: too long to be a profile")
        lines.append(line.replace("\xa0", " "))  # as pasted from a web page
    try:
        return tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not a valid TOML profile: {error}") from None


def _check(table: dict[str, Any], source: str) -> None:
    version = table.get("version")
    if type(version) is int and version > PROFILE_VERSION:
        raise DataError(
            f"{source}: this is a version {version} profile, and this mirscan reads up to "
            f"version {PROFILE_VERSION}; upgrade mirscan, or tune again"
        )
    for key, value in table.items():
        if key not in _KEYS:
            close = difflib.get_close_matches(key.lower(), _KEYS, 1)
            advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(_KEYS)}"
            raise DataError(f"{source}: unknown key {key!r}; {advice}")
        wanted, is_valid = _KEYS[key]
        if not is_valid(value):
            raise DataError(f"{source}: {key} must be {wanted}, not {value!r}")
    for key in ("version", "model"):
        if key not in table:
            raise DataError(f"{source}: the key {key} is missing; it must be {_KEYS[key][0]}")


def format_profile(profile: Profile, comments: Iterable[str] = ()) -> str:
    """The profile as TOML, under the given comments."""
    rows = [
        ("version", PROFILE_VERSION, "of this file's format"),
        ("model", profile.model, "the cut-offs fit this model's scores alone"),
        ("weights", profile.weights or None, "that model's checksum"),
        ("clade", profile.clade, "animal, plant or virus"),
        ("min_score", profile.cutoffs.min_score, "0 to 1; higher is stricter"),
        ("max_mfe", profile.cutoffs.max_mfe, "kcal/mol; lower is stricter"),
        ("top", profile.cutoffs.top, "the most hits to keep"),
    ]
    lines = ["# " + "".join(c if c.isprintable() else "?" for c in text) for text in comments]
    lines += [
        f"{key} = {json.dumps(value, ensure_ascii=False)}  # {meaning}"
        for key, value, meaning in rows
        if value is not None
    ]
    return "\n".join(lines) + "\n"
