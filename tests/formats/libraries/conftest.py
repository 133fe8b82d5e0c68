"""One simulated library, and a check of what is read against what was written."""

import random

import pytest
from simulated_reads import Arm, random_dna, reverse_complement, simulate

from scanner.errors import DataError
from scanner.formats.libraries import read_libraries


@pytest.fixture(scope="session")
def genome():
    """Its first 300 bases recur on both strands, so that reads have several places."""
    unique = random_dna(random.Random(1), 3000)
    return unique + unique[:300] + reverse_complement(unique[:300])


@pytest.fixture(scope="session")
def inserts(genome):
    arms = [Arm(100 * i, 100 * i + 20 + i % 5, "+-"[i % 2], 600 // i) for i in range(1, 25)]
    return simulate(genome, arms, background=300)


@pytest.fixture(scope="session")
def holds():
    def check(path, inserts, **options):
        """Assert that the file is read as these inserts, and return its library."""
        (library,) = read_libraries([path], **options)
        digits = str.maketrans("ACGT", "0123")
        expected = sorted(
            (int(insert.translate(digits).ljust(32, "0"), 4), len(insert), count)
            for insert, count in inserts.items()
            if 18 <= len(insert) <= 32 and "N" not in insert
        )
        arrays = library.words, library.lengths, library.counts
        assert [array.dtype.name for array in arrays] == ["uint64", "uint8", "int64"]
        assert list(zip(*(array.tolist() for array in arrays), strict=True)) == expected
        assert library.reads == sum(inserts.values())
        assert library.sized == sum(n for insert, n in inserts.items() if 18 <= len(insert) <= 26)
        return library

    return check


@pytest.fixture(scope="session")
def refused():
    def check(path, cause, **options):
        with pytest.raises(DataError, match=cause) as caught:
            read_libraries([path], **options)
        assert str(path) in str(caught.value) and "\n" not in str(caught.value)

    return check
