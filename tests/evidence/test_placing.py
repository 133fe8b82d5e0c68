"""The placing of reads against a search that tries every read at every base."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from simulated_reads import random_dna, reverse_complement, write_collapsed

from scanner.evidence.reads import index
from scanner.evidence.reads.index import LONGEST_MIRNA, PREFIX, TAIL, place_reads
from scanner.evidence.reads.piles import MARGIN, piles_on
from scanner.evidence.scorer import CANDIDATE
from scanner.formats.libraries import read_libraries
from scanner.genome.pieces import Part
from scanner.genome.readers import genome_from_records

MOST_PLACES = 3


def fits(read, text):
    """The start and the matching length of each place on this strand."""
    for start in range(len(text)):
        if text.startswith(read[: max(len(read) - TAIL, PREFIX)], start):
            sizes = range(len(read) + 1)
            yield start, max(k for k in sizes if text.startswith(read[:k], start))


def made_up(rng):
    """Two records with a gap, repeats and a palindrome, and two libraries of reads from them."""
    unit, half, often = (random_dna(rng, x) for x in (40, 16, 30))
    parts = [unit, reverse_complement(unit), half + reverse_complement(half), "N", *[often] * 4]
    rng.shuffle(parts)
    text = "".join(random_dna(rng, rng.randint(20, 60)) + x for x in parts)
    records = text[:250], text[250:]
    libraries = Counter(), Counter()
    counts = iter(rng.sample(range(1, 10**6), 900))  # unlike, so that one read is the commonest
    for _ in range(300):
        strand = rng.choice([text, reverse_complement(text)])
        start = rng.choice([0, len(text) - 20, *rng.sample(range(len(text) - 20), 30)])
        for _ in range(rng.randint(1, 3)):
            read = strand[start:][: rng.randint(16, 28)] + random_dna(rng, rng.choice([0, 0, 2, 4]))
            if len(read) >= PREFIX and "N" not in read:
                rng.choice(libraries)[read] += next(counts)
    return records, libraries


@pytest.fixture(params=range(4))
def placed(request, tmp_path, monkeypatch):
    records, libraries = made_up(random.Random(request.param))
    monkeypatch.setattr(index, "PIECE", [37, 100, 251, 10_000][request.param])
    monkeypatch.setattr(index, "MOST_PLACES", MOST_PLACES)
    paths = [write_collapsed(tmp_path / f"{k}.fa", x) for k, x in enumerate(libraries)]
    with genome_from_records(zip("ab", records, strict=True)) as genome:
        reads = place_reads(read_libraries(paths), Part.whole(genome), 1 + request.param % 2)
        yield "N".join(records), libraries, genome, reads


def test_stacks_and_counts_are_those_of_a_plain_search(placed):
    text, libraries, _, reads = placed
    pooled, by_prefix = libraries[0] + libraries[1], defaultdict(list)
    places = {
        read: {(x, False) for x, _ in fits(read, text)}
        | {(len(text) - 1 - x, True) for x, _ in fits(read, reverse_complement(text))}
        for read in pooled
        if len(read) <= LONGEST_MIRNA
    }
    for read in places:
        by_prefix[read[:PREFIX]].append(read)
    expected = []
    for own in by_prefix.values():
        usual = max(own, key=pooled.get)
        for place in places[usual] if len(places[usual]) <= MOST_PLACES else ():
            depth = sum(pooled[x] for x in own if place in places[x])
            expected.append((*place, len(usual), depth, len(places[usual])))
    stacks = reads.stacks[["start", "reverse", "length", "depth", "prefix"]].tolist()
    assert sorted((*x[:-1], reads.places[x[-1]]) for x in stacks) == sorted(expected)
    assert {1, 2} <= {x[-1] for x in expected} and max(map(len, places.values())) > MOST_PLACES
    assert (np.diff(reads.starts) >= 0).all()
    assert [x.placed for x in reads.libraries] == [
        sum(count for read, count in x.items() if places.get(read)) for x in libraries
    ]


def test_a_stacks_rivals_are_those_of_its_kind_that_are_as_deep(placed):
    stacks = placed[3].stacks
    places = placed[3].places[stacks["prefix"]]
    expected = [
        np.sum(1 / places[(stacks["kind"] == kind) & (stacks["depth"] >= depth)])
        for kind, depth in stacks[["kind", "depth"]].tolist()
    ]
    assert placed[3].rivals(stacks["kind"], stacks["depth"]) == pytest.approx(expected)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_pile_holds_every_read_that_fits_the_hairpin(placed, reverse):
    text, libraries, genome, reads = placed
    starts = np.arange(0, len(text) - 90, 70)
    candidates = np.zeros(len(starts), CANDIDATE)
    candidates["start"], candidates["end"], candidates["reverse"] = starts, starts + 90, reverse
    piles, others = piles_on(reads, genome, candidates)
    for row, start in enumerate(starts):
        own = ("N" * MARGIN + text)[start:][: 90 + 2 * MARGIN]
        own, other = (own, reverse_complement(own))[:: -1 if reverse else 1]
        pile, antisense = piles[piles["hairpin"] == row], others[row]
        assert sorted(pile[["start", "matched", "length", "count", "library"]].tolist()) == sorted(
            (at - MARGIN, size, len(read), count, number)
            for number, library in enumerate(libraries)
            for read, count in library.items()
            for at, size in fits(read, own)
        )
        assert antisense == sum(
            count * len(list(fits(read, other)))
            for read, count in (libraries[0] + libraries[1]).items()
            if not any(fits(read, own))
        )


def test_in_many_strains_a_read_marks_a_stack_in_each(tmp_path):
    strains, text = index.MOST_PLACES + 10, random_dna(random.Random(0), 300)
    starts = range(0, 270, 30)
    path = write_collapsed(tmp_path / "reads.fa", Counter(text[k : k + 22] for k in starts))
    with genome_from_records((f"strain{k}", text) for k in range(strains)) as genome:
        reads = place_reads(read_libraries([path]), Part.whole(genome), 1)
        assert reads.depth == strains
        assert reads.starts.tolist() == np.add.outer(genome.offsets, starts).ravel().tolist()
