"""How many reads a record of a collapsed file stands for."""

import re
from collections.abc import Callable
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from scanner.formats.libraries.batches import Batch, Integers

MAX_NAMES = 20_000  # that are judged

_COUNT = r"(\d{1,10})"
_END = r"(?!\S)"  # of the name's first word


class _Marked(NamedTuple):
    """The records whose names have one form."""

    stems: list[str]  # what stands before the number
    numbers: list[int]
    sequences: list[str]


def _always(marked: _Marked) -> bool:
    return True


def _descend(marked: _Marked) -> bool:
    """Collapsing tools put the commonest sequence first."""
    numbers = marked.numbers
    return numbers[0] > numbers[-1] and all(a >= b for a, b in pairwise(numbers))


def _step_by_one(marked: _Marked) -> bool:
    numbers = marked.numbers
    return len(numbers) > 3 and all(b == a + 1 for a, b in pairwise(numbers))


def _are_distinct(marked: _Marked) -> bool:
    """Nearly: trimming after collapsing makes some sequences alike."""
    return len(set(marked.sequences)) >= 0.9 * len(marked.sequences)


def _are_not_serial(marked: _Marked) -> bool:
    """Serial numbers step by one or, once shuffled, are all that tells the names apart."""
    stems, numbers, _ = marked
    shuffled = len(set(stems)) == 1 and len(set(numbers)) == len(numbers)
    return not _step_by_one(marked) and (
        not shuffled or (len(numbers) < 100 and _are_distinct(marked))
    )


def _look_collapsed(marked: _Marked) -> bool:
    stems, numbers, _ = marked
    # Illumina's names once ended in #0, or in the number of the sample's index.
    if 0 in numbers or ":" in stems[0] or _step_by_one(marked):
        return False
    if 2 * len(set(stems)) <= len(stems):  # as in lane-read
        return _descend(marked) and _are_distinct(marked)
    return _descend(marked) or _are_distinct(marked) or 2 * numbers.count(1) > len(numbers)


def _descend_and_are_not_lengths(marked: _Marked) -> bool:
    return _descend(marked) and marked.numbers != list(map(len, marked.sequences))


# Each form, and what its numbers must be like. Ordinary names have the later forms too.
_FORMS: dict[str, Callable[[_Marked], bool]] = {
    rf";size={_COUNT}(?![^;\s])": _always,  # USEARCH and VSEARCH
    rf"_Cd\d+_{_COUNT}{_END}": _always,  # ShortStack
    rf"^[ACGTUNacgtun]+ ?\({_COUNT}\){_END}": _always,  # the UEA sRNA Workbench
    rf"_x{_COUNT}{_END}": _are_not_serial,  # miRDeep2
    rf"^\s*\d+-{_COUNT}{_END}": _look_collapsed,  # fastx_collapser
    rf"#{_COUNT}{_END}": _look_collapsed,  # sRNAbench
    rf"\({_COUNT}\){_END}": _look_collapsed,
    rf"^\S+\s+{_COUNT}\s*$": _descend_and_are_not_lengths,  # a second word
}


def count_pattern(sample: list[Batch]) -> re.Pattern[str] | None:
    """What finds the count in a name, or None if the file is not collapsed.

    Most names must have a count. They may differ in form, since people join files.
    """
    records = (zip(batch.names(), batch.sequences(), strict=True) for batch in sample)
    left = list(islice(chain.from_iterable(records), MAX_NAMES))
    judged = len(left)
    forms = []
    for form, are_counts in _FORMS.items():
        search = re.compile(form).search
        # A form that none of a spread of names has is not worth a search of them all.
        if not any(search(name) for name, _ in left[:: len(left) // 1000 + 1]):
            continue
        matches = [(search(name), sequence) for name, sequence in left]
        marked = _Marked(
            [match.string[: match.start(1)] for match, _ in matches if match],
            [int(match[1]) for match, _ in matches if match],
            [sequence for match, sequence in matches if match],
        )
        if are_counts(marked):
            forms.append(form)
            left = [record for record, (match, _) in zip(left, matches, strict=True) if not match]
    return re.compile("|".join(forms)) if 2 * len(left) < judged else None


def counts_of(batch: Batch, pattern: re.Pattern[str] | None) -> Integers:
    if pattern is None:
        return np.ones(len(batch), np.int64)
    matches = map(pattern.search, batch.names())
    return np.array([int(match[match.lastindex or 0]) if match else 1 for match in matches])
