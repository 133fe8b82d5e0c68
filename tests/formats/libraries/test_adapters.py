import random
from collections import Counter

import pytest
from simulated_reads import (
    KITS,
    Kit,
    random_dna,
    raw_reads,
    reverse_complement,
    trimmed_reads,
    write_collapsed,
    write_fastq,
)

from scanner.errors import UsageError
from scanner.formats.libraries import read_libraries

TRUSEQ = "TGGAATTCTCGGGTGCCAAGG"
MIR_16 = "TAGCAGCACGTAAATATTGG"  # ends as TruSeq's adapter starts


def with_errors(reads, rate, seed=0):
    rng = random.Random(seed)
    return [
        "".join(rng.choice("ACGT") if rng.random() < rate else base for base in read)
        for read in reads
    ]


@pytest.mark.parametrize("length", [50, 100])
@pytest.mark.parametrize("name", KITS)
def test_each_kit_is_found_and_cut(tmp_path, inserts, holds, name, length):
    kit = KITS[name]
    library = holds(write_fastq(tmp_path / "a.fq", raw_reads(inserts, kit, length)), inserts)
    assert library.adapter.startswith("N" * kit.random_bases + kit.adapter[:15])


@pytest.mark.parametrize("name", KITS)
@pytest.mark.parametrize("commonest", ["", MIR_16], ids=["dimer", "miRNA"])
def test_one_abundant_insert_does_not_hide_the_adapter(tmp_path, inserts, holds, name, commonest):
    inserts = inserts + Counter({commonest: 12_000})
    holds(write_fastq(tmp_path / "a.fq", raw_reads(inserts, KITS[name])), inserts)


@pytest.mark.parametrize("name", ["nextflex", "qiaseq", "unknown"])
def test_raw_reads_may_be_collapsed(tmp_path, inserts, holds, name):
    holds(write_collapsed(tmp_path / "a.fa", raw_reads(inserts, KITS[name])), inserts)


@pytest.mark.parametrize("name", KITS)
def test_sequencing_errors_lose_few_reads(tmp_path, inserts, name):
    kit = KITS[name]
    reads = with_errors(raw_reads(inserts, kit, 55), 0.02)
    (library,) = read_libraries([write_fastq(tmp_path / "a.fq", reads)])
    assert library.adapter.startswith("N" * kit.random_bases + kit.adapter[:15])
    sized = sum(count for insert, count in inserts.items() if len(insert) <= 26)
    assert library.sized == pytest.approx(sized, rel=0.02)


def test_short_reads_hold_only_the_start_of_the_adapter(tmp_path, inserts, holds):
    holds(write_fastq(tmp_path / "a.fq", raw_reads(inserts, KITS["truseq"], 36)), inserts)
    short = Counter({insert: count for insert, count in inserts.items() if len(insert) <= 23})
    path = write_fastq(tmp_path / "b.fq", raw_reads(short, KITS["truseq"], 26))
    holds(path, short, adapter=TRUSEQ)


@pytest.mark.parametrize("adapter", [None, TRUSEQ, "NNNN" + TRUSEQ])
@pytest.mark.parametrize(
    "abundant",
    [
        [MIR_16] * 20_000,
        [TRUSEQ] * 20_000,
        raw_reads(Counter({"": 5000}), KITS["truseq"]),
        raw_reads(Counter({"": 5000}), KITS["qiaseq"]),
        ["GCATTGGTGGTTCAGTGGTAGAATTCTCGCCTGCCACGCGGGAGGCCCGGG"[i % 12 :] for i in range(5000)],
    ],
    ids=["miRNA", "adapter", "dimer", "dimer with UMI", "tRNA"],
)
def test_a_trimmed_library_is_never_cut(tmp_path, inserts, holds, abundant, adapter):
    reads = trimmed_reads(inserts)[:500] + with_errors(abundant[:3000], 0.01) + abundant
    path = write_collapsed(tmp_path / "a.fa", reads)
    assert holds(path, Counter(reads), adapter=adapter).adapter is None


def test_a_library_of_one_mirna_is_not_cut(tmp_path, holds):
    holds(write_fastq(tmp_path / "a.fq", [MIR_16] * 50), {MIR_16: 50}, adapter=TRUSEQ)


def test_trimmed_reads_among_raw_ones_stay_whole(tmp_path, inserts, holds):
    inserts = inserts + Counter({MIR_16: 10})
    reads = trimmed_reads(inserts) + raw_reads(inserts, KITS["truseq"])
    holds(write_fastq(tmp_path / "a.fq", reads), inserts + inserts)


def test_random_bases_that_a_trimmer_left_are_cut(tmp_path, inserts, holds):
    reads = [read.partition(TRUSEQ)[0] for read in raw_reads(inserts, KITS["nextflex"])]
    assert holds(write_fastq(tmp_path / "a.fq", reads), inserts).adapter == "NNNN"


def test_a_given_adapter_serves_where_none_can_be_found(tmp_path, holds, refused):
    kit = KITS["unknown"]
    path = write_fastq(tmp_path / "a.fq", raw_reads(Counter({MIR_16: 9}), kit))
    refused(path, "--adapter")
    as_rna = kit.adapter.lower().replace("t", "u")
    assert holds(path, {MIR_16: 9}, adapter=as_rna).adapter == kit.adapter


def test_random_bases_are_found_or_given_with_a_given_adapter(tmp_path, inserts, holds):
    path = write_fastq(tmp_path / "a.fq", raw_reads(inserts, KITS["nextflex"]))
    holds(path, inserts, adapter=TRUSEQ)
    path = write_fastq(tmp_path / "b.fq", raw_reads(inserts, Kit(TRUSEQ, random_bases=2)))
    holds(path, inserts, adapter="NN" + TRUSEQ)


def test_a_wrong_adapter_is_refused_with_the_right_one(tmp_path, inserts, refused):
    path = write_fastq(tmp_path / "a.fq", raw_reads(inserts, KITS["nebnext"]))
    refused(path, "have the adapter AGATCGGAAGAGC", adapter=TRUSEQ)


def test_second_reads_of_pairs_are_refused(tmp_path, inserts, refused):
    other_strand = Counter({reverse_complement(insert): n for insert, n in inserts.items()})
    kit = Kit(reverse_complement("GTTCAGAGTTCTACAGTCCGACGATC"))
    refused(write_fastq(tmp_path / "a.fq", raw_reads(other_strand, kit)), "first reads")


def test_any_adapter_is_found(tmp_path, inserts, holds):
    for seed in range(10):
        rng = random.Random(seed)
        kit = Kit(random_dna(rng, rng.randint(19, 35)), rng.choice([0, 4]), rng.choice([0, 8]))
        holds(
            write_fastq(tmp_path / "a.fq", raw_reads(inserts, kit, rng.randint(50, 150))), inserts
        )


@pytest.mark.parametrize(
    "adapter", ["", "TGG", "truseq", "NNNNNNNN", "TGGAATNCTC", "A" * 101, "TGGAAT\nTC"]
)
def test_an_adapter_must_be_a_sequence(adapter):
    with pytest.raises(UsageError, match="the adapter must be") as caught:
        read_libraries([], adapter)
    assert "\n" not in str(caught.value)
