"""Find a mistyped word in the third column of a GFF, where any word is allowed."""

import re
import unicodedata
from collections.abc import Callable, Collection

# Types that rightly differ by a letter: other nucleic acids from miRNA, its star, the Sequence
# Ontology's neighbours of the UTRs, NCBI's CCDS, and numbered families.
_A_KIND_OF_ITS_OWN = re.compile(r"(?<!mi)[drg]na(_|$)|^amirna|\*$|_(ltr|ust)$|^ccds$|\d")
_LENGTHS = range(4, 50)  # a shorter type is a letter from too many others


def mistyped(types: Collection[str], is_read: Callable[[str], object]) -> tuple[str, str] | None:
    """A type that is not read, with one that is and that differs from it by a keystroke.

    >>> mistyped(["gene", "miRNA", "piRNA", "miRAN"], {"gene", "miRNA"}.__contains__)
    ('miRAN', 'miRNA')
    >>> mistyped(["five_prime_UTR", "five_prime_LTR"], {"five_prime_UTR"}.__contains__)
    """
    plain = {x: unicodedata.normalize("NFKC", x).lower() for x in types if len(x) < _LENGTHS.stop}
    meant = {short: x for x, text in plain.items() if is_read(x) for short in _shortened(text)}
    for kind, text in plain.items():
        if len(text) in _LENGTHS and not is_read(kind) and not _A_KIND_OF_ITS_OWN.search(text):
            for short in _shortened(text):
                if short in meant:
                    return kind, meant[short]
    return None


def _shortened(text: str) -> list[str]:
    """Itself, and without each letter in turn. Words a keystroke apart share one of these."""
    return [text[:k] + text[k + 1 :] for k in range(len(text), -1, -1)]
