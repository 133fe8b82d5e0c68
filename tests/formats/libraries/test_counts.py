import random
from collections import Counter

import pytest
from simulated_reads import (
    COUNT_FORMS,
    KITS,
    collapsed,
    numbered,
    raw_reads,
    trimmed_reads,
    write_collapsed,
    write_fasta,
    write_text,
)

ORDINARY_NAMES = [
    "SRR123.{number}",
    "SRR123.{number} {number}",
    "SRR123.{number} 1 length=22",
    "read-{number}",
    "read_{number}",
    "{number}",
    "1-{number}",
    "read#{number}",
    "read({number})",
    "read_x{number}",
    "read{number} 22",
    "HWI-EAS100R:6:73:941:{number}#0",
    "HWI-EAS100R:6:73:941:{number}#6",
    "HWI-EAS100R:6:73:941:{number}#0/1",
]


@pytest.mark.parametrize("form", COUNT_FORMS)
def test_each_form_of_count(tmp_path, inserts, holds, form):
    holds(write_collapsed(tmp_path / "a.fa", inserts, form), inserts)
    one = {"TGAGGTAGTAGGTTGTATAGTT": 12}
    if form != "second_word":
        holds(write_collapsed(tmp_path / "b.fa", one, form), one)


@pytest.mark.parametrize("form", [form for form in COUNT_FORMS if form != "second_word"])
def test_counts_in_any_order_and_before_a_comment(tmp_path, inserts, holds, form):
    records = [(f"{name} from leaf", sequence) for name, sequence in collapsed(inserts, form)]
    random.Random(0).shuffle(records)
    holds(write_fasta(tmp_path / "a.fa", records), inserts)


@pytest.mark.parametrize("name", ORDINARY_NAMES)
@pytest.mark.parametrize("kit", [None, "qiaseq"], ids=["repeated", "distinct"])
def test_an_ordinary_name_is_no_count(tmp_path, inserts, holds, name, kit):
    records = numbered(raw_reads(inserts, KITS[kit]) if kit else trimmed_reads(inserts), name)
    holds(write_fasta(tmp_path / "a.fa", records), inserts)
    random.Random(0).shuffle(records)
    holds(write_fasta(tmp_path / "a.fa", records), inserts)


def test_a_stray_name_does_not_make_a_file_collapsed(tmp_path, inserts, holds):
    records = numbered(trimmed_reads(inserts))
    records[0] = "clone_x500", records[0][1]
    holds(write_fasta(tmp_path / "a.fa", records), inserts)


def test_joined_files_add_up(tmp_path, inserts, holds):
    records = collapsed(inserts) * 2 + collapsed(inserts, "fastx")
    holds(write_fasta(tmp_path / "a.fa", records), inserts + inserts + inserts)


def test_counts_survive_trimming_after_collapsing(tmp_path, inserts, holds):
    kit = KITS["nextflex"]
    records = collapsed(raw_reads(inserts, kit), "fastx")
    records = [(name, read.partition(kit.adapter[:15])[0][4:-4]) for name, read in records]
    random.Random(0).shuffle(records)
    holds(write_fasta(tmp_path / "a.fa", records), inserts)


def test_counts_in_fastq_and_extreme_counts(tmp_path, holds):
    counts = {"A" * 22: 9_999_999_999, "C" * 22: 0, "G" * 22: 1}
    text = "".join(f"@{name}\n{read}\n+\n{'I' * 22}\n" for name, read in collapsed(counts))
    holds(write_text(tmp_path / "a.fq", text), +Counter(counts))
