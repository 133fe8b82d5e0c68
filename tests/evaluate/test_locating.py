"""Known hairpins given as FASTA."""

import random

import pytest
from Bio.Seq import reverse_complement
from example_hits import example_scan

from scanner.errors import DataError
from scanner.evaluate import locating
from scanner.evaluate.known import load_known
from scanner.genome.readers import genome_from_records, read_genome


def random_bases(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def mutated(sequence, *positions):
    return "".join("CGTA"["ACGT".index(x)] if i in positions else x for i, x in enumerate(sequence))


def test_hairpins_are_found_on_both_strands_at_ends_and_across_chunks(monkeypatch):
    monkeypatch.setattr(locating, "CHUNK", 333)
    rng = random.Random(1)
    sequences = {name: random_bases(rng, 1500) for name in "abc"}
    records, places = [], []
    for number in range(200):
        name, length, strand = rng.choice("abc"), rng.randint(40, 200), rng.choice("+-")
        start = rng.choice([0, 1500 - length, rng.randint(0, 1500 - length)])
        hairpin = mutated(sequences[name][start : start + length], rng.randrange(16))
        records.append((f"h{number}", hairpin if strand == "+" else reverse_complement(hairpin)))
        places.append([(name, start, start + length, strand)])
    with genome_from_records(sequences.items()) as genome:
        found = locating.locate_in_genome(records, genome)
    assert [[(x.seqid, x.start, x.end, x.strand) for x in loci] for loci in found] == places


def test_only_the_best_copies_count_and_a_repeat_is_neutral():
    rng = random.Random(2)
    gene, repeat, distant = (random_bases(rng, 80) for _ in range(3))
    copies = [mutated(gene, 70), gene, gene, mutated(distant, *range(40, 50)), *[repeat] * 60]
    with genome_from_records((f"s{i}", x) for i, x in enumerate(copies)) as genome:
        found = locating.locate_in_genome([("g", gene), ("r", repeat), ("d", distant)], genome)
    assert [(x.seqid, x.neutral) for x in found[0]] == [("s1", False), ("s2", False)]
    assert [x.neutral for x in found[1]] == [True] * 60
    assert found[2] == []


def test_a_file_of_rna_hairpins_gives_the_annotated_genes(tmp_path, fly_fa, fly_bed):
    scan = example_scan(fly_fa, fly_bed)
    rng = random.Random(3)
    stranger = f">stranger\n{random_bases(rng, 70)}\n"
    path = tmp_path / "hairpins.fa"
    path.write_text(
        "".join(f">{x.id}\n{x.sequence.replace('T', 'u')}\n" for x in scan.hits) + stranger
    )
    notes = []
    with read_genome([fly_fa]) as genome:
        genes = load_known(path, scan.lengths, genome, note=notes.append)
    expected = {(x.id, x.start, x.end, x.strand) for x in scan.hits}
    assert {(x.name, x.start, x.end, x.strand) for x in genes} == expected
    assert "located 9 of 10 distinct hairpins in the genome (not stranger)" in notes[0]

    # A database's hairpins are longer than the hits.
    padded = (f">{x.id}\nAAAAACCCCC{x.sequence}GGGGG\n" for x in scan.hits)
    path.write_text("".join(padded) + stranger)
    genes = load_known(path, scan.lengths, hits=scan.hits)
    assert {(x.name, x.start) for x in genes if x.seqid} == {(x.id, x.start) for x in scan.hits}
    assert [x.name for x in genes if not x.seqid] == ["stranger"]

    path.write_text(stranger)
    with pytest.raises(DataError, match="another species"):
        load_known(path, scan.lengths, hits=scan.hits)
