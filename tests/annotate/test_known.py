import random

import pytest
from Bio.Seq import reverse_complement
from placed_hits import hit_at, result_of

from scanner.annotate.nearest import FEWEST_MATCHES, MOST_MISMATCHES, nearest
from scanner.api import DataError

SCAN = result_of(hit_at(1000, "mir-2"), hit_at(3000, "mir-2", "-"), hit_at(5000), hit_at(7000))


@pytest.fixture
def annotate(tmp_path):
    def run(*texts, scan=SCAN, prefix="Dme"):
        paths = [tmp_path / f"known{n}" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return scan.annotate(prefix=prefix, known=paths)

    return run


def mirbase(*loci):
    row = "1\t.\tmiRNA_primary_transcript\t{}\t{}\t.\t{}\t.\tID=MI{};Name={}\n"
    return "".join(row.format(x - 5, x + 90, strand, x, name) for x, strand, name in loci)


def mutated(sequence, *places):
    return "".join("CGTA"["ACGT".index(x)] if k in places else x for k, x in enumerate(sequence))


def test_a_hit_at_a_known_locus_keeps_its_name_and_a_new_one_takes_no_known_name(annotate):
    hits = annotate(mirbase((1000, "+", "dme-mir-2a"), (60_000, "+", "dme-mir-2-1")))
    assert [x.known for x in hits] == ["dme-mir-2a", None, None, None]
    assert [x.name for x in hits] == ["dme-mir-2a", "Dme-mir-2-2", "Dme-novel-1", "Dme-novel-2"]
    assert [x.name for x in hits.annotate(prefix="Abc")][:2] == ["dme-mir-2a", "Abc-mir-2-1"]


def test_the_strand_chooses_between_two_genes_of_one_locus(annotate):
    hits = annotate(mirbase((3000, "+", "iab-4"), (3000, "-", "iab-8"), (5000, "-", "mir-9")))
    assert [(x.known, x.name) for x in hits][1:3] == [("iab-8", "iab-8"), ("mir-9", "mir-9-as")]


def test_a_locus_with_no_name_is_known_by_its_place(annotate):
    hit = annotate("chr1\t5000\t5070\n")[2]
    assert (hit.known, hit.name) == ("chr1:5001-5070", "Dme-novel-1")


def test_mature_sequences_give_the_nearest_and_make_nothing_known(annotate):
    guide, star = SCAN[0].mature(SCAN[0].arms[0]), SCAN[1].mature(SCAN[1].arms[1])
    matures = {
        "aaa-miR-2": mutated(guide, 3, 9),
        "bbb-miR-2": mutated(guide, 3),
        "dme-miR-2": mutated(guide, 4),
        "ccc-miR-3": star[2:] + "AA",
        "ddd-miR-4": mutated(SCAN[2].mature(SCAN[2].arms[0]), 3, 7, 11, 15),
    }
    fasta = "".join(f">{x} MIMAT1 words\n{y.replace('T', 'U')}\n" for x, y in matures.items())
    hits = annotate(fasta)
    expected = ["dme-miR-2 (1 mismatch)", "ccc-miR-3 (0 mismatches)", None, None]
    assert [x.nearest for x in hits] == expected
    assert not any(x.known for x in hits)
    both = annotate(fasta, mirbase((1000, "+", "dme-mir-2a")))
    assert [x.nearest for x in both][:2] == [None, expected[1]]


def test_a_new_copy_of_a_known_locus_is_near_its_arm(annotate):
    scan = result_of(SCAN[0], hit_at(9000, sequence=mutated(SCAN[0].sequence, 12, 60)))
    hits = annotate(mirbase((1000, "+", "dme-mir-2a")), scan=scan)
    assert hits[1].nearest == "dme-miR-2a-5p (1 mismatch)"


def test_hairpins_are_known_only_if_they_are_of_the_species(annotate):
    hairpins = {
        "dsi-mir-2": SCAN[0].sequence,
        "dme-mir-2": "GGG" + SCAN[0].sequence[:70],
        "dme-mir-3": reverse_complement(SCAN[1].sequence),
        "dsi-mir-4": SCAN[2].sequence,
        "dme-mir-5": SCAN[3].sequence,
    }
    fasta = "".join(f">{x}\n{y}\n" for x, y in hairpins.items())
    for prefix in ("Dme", None):
        hits = annotate(fasta, prefix=prefix)
        assert [x.known for x in hits] == ["dme-mir-2", "dme-mir-3", None, "dme-mir-5"]
        assert (hits[1].name, hits[2].nearest) == ("dme-mir-3-as", "dsi-mir-4 (0 mismatches)")
    assert not any(x.known for x in annotate(fasta, prefix="Dpu"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (">a\n", "is empty"),
        ("scaffold9\t10\t90\n", "no sequence name in common"),
        ("chr2\t70000\t70080\n", "of another assembly"),
        ("chr1\t10\t9000\tgene\n", "does not hold miRNA hairpins"),
    ],
)
def test_a_wrong_file_is_refused(annotate, text, message):
    with pytest.raises(DataError, match=message):
        annotate(text)


def test_loci_that_miss_every_recognised_gene_get_a_warning(annotate, caplog):
    scan = result_of(*(hit_at(1000 * n, "mir-2") for n in range(12)))
    annotate(mirbase(*((1000 * n + 500, "+", f"mir-{n}") for n in range(12))), scan=scan)
    assert "Is it of another assembly?" in caplog.text


def test_repeats_are_searched_in_batches_and_the_earlier_of_equals_wins(monkeypatch):
    monkeypatch.setattr("scanner.annotate.nearest.BATCH", 50)
    hits = [hit_at(0, sequence="TG" * 40), SCAN[0], hit_at(0, sequence="A" * 80)]
    known = [("gapped", "A" * 17 + "N" + "A" * 17), ("a", "GT" * 30), ("b", "TG" * 30)]
    assert nearest(hits, known) == ["a (0 mismatches)", None, None]
    assert (nearest(hits, []), nearest([], known)) == ([None] * 3, [])


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_what_trying_every_shift_finds(seed):
    rng, hit = random.Random(seed), hit_at(seed)
    known = []
    for number in range(4):
        start = rng.choice((8, 50)) + rng.randint(-3, 3)
        piece = hit.sequence[start : start + rng.randint(19, 26)]
        known.append((f"k{number}", mutated(piece, *rng.sample(range(22), rng.randint(1, 5)))))
    close = set()
    for arm in map(hit.mature, hit.arms):
        for name, sequence in known:
            for k in range(10):
                for a, b in ((arm[k:], sequence), (arm, sequence[k:])):
                    same = [x == y for x, y in zip(a, b, strict=False)]
                    if sum(same) >= FEWEST_MATCHES and same.count(False) <= MOST_MISMATCHES:
                        close.add((same.count(False), name))
    best = {f"{name} ({n}" for n, name in close if n == min(close)[0]}
    (found,) = nearest([hit], known)
    assert found.rpartition(" ")[0] in best if best else found is None
