import numpy as np
import pytest

from scanner.errors import DataError
from scanner.folding import Hairpin
from scanner.sequences import decode, encode, reverse_complement
from scanner.train.labelled import Labelled, similarity_groups, split
from scanner.train.tables import sample_rows


def rna(random, length):
    return decode(random.integers(0, 4, length, np.uint8))


def unfolded(sequences):
    return [Hairpin(sequence, "." * len(sequence), 0) for sequence in sequences]


@pytest.mark.parametrize("seed", range(5))
def test_families_stay_on_one_side(seed):
    random = np.random.default_rng(seed)
    guides = [rna(random, 22) for _ in range(40)]
    genes = [
        rna(random, 20) + g + rna(random, 30) for g in guides for _ in range(random.integers(1, 6))
    ]
    data = Labelled.of(unfolded(genes), unfolded(rna(random, 70) for _ in range(200)))
    train, validation = split(data, seed=seed, fraction=0.2)

    left, right = ({x.sequence[20:42] for x in part.hairpins} for part in (train, validation))
    assert left.isdisjoint(right)
    assert len(train) + len(validation) == len(data)
    assert validation.labels.sum() == pytest.approx(0.2 * len(genes), abs=3)
    assert (~validation.labels).sum() == 40
    assert [x.sequence in genes for x in train.hairpins] == train.labels.tolist()
    assert split(data, seed=seed, fraction=0.2)[1].hairpins == validation.hairpins
    assert split(data, seed=seed + 1, fraction=0.2)[1].hairpins != validation.hairpins


def test_kinship_counts_either_strand_and_copies_but_not_simple_repeats():
    random = np.random.default_rng(0)
    gene = rna(random, 60)
    repeats = [rna(random, 30) + "AU" * 15 + "N" * 20 for _ in range(2)]
    groups = similarity_groups(
        [gene, decode(reverse_complement(encode(gene))), "AC", "AC", *repeats]
    )
    assert groups.tolist() == [0, 0, 1, 1, 2, 3]


def test_two_large_families_are_parted_and_one_is_refused():
    random = np.random.default_rng(0)
    negatives = unfolded(rna(random, 60) for _ in range(10))
    first, second = unfolded([rna(random, 60), rna(random, 60)])
    _, validation = split(Labelled.of([first] * 9 + [second] * 5, negatives), seed=0)
    assert validation.take(validation.labels).hairpins == [second] * 5
    with pytest.raises(DataError, match="positive hairpins"):
        split(Labelled.of([first] * 9, negatives), seed=0)


def test_sampling_thins_the_larger_class_first():
    labels = np.arange(1000) < 30
    rows = sample_rows(labels, 100, np.random.default_rng(0))
    assert (len(set(rows)), labels[rows].sum()) == (100, 30)
    assert len(sample_rows(np.arange(10) < 5, 10, np.random.default_rng(0))) == 10
