import random

import pytest
from placed_hits import hit_at, result_of

from scanner.api import UsageError, read_hits
from scanner.formats.fields import arm_name


def names(result):
    return [hit.name for hit in result]


def test_paralogues_and_novel_genes_are_numbered_by_position():
    scan = result_of(
        hit_at(100, "mir-2", seqid="chr2"),
        hit_at(9000, "mir-2"),
        hit_at(700, "let-7"),
        hit_at(5000),
        hit_at(300, "Bge-Novel-4"),
        hit_at(2000, "ebv-mir-BART1"),
    )
    named = scan.annotate(prefix="Dpu")
    expected = "mir-2-2 mir-2-1 let-7 novel-2 novel-1 mir-BART1"
    assert names(named) == [f"Dpu-{x}" for x in expected.split()]
    assert arm_name(named[1], named[1].arms[1]) == "Dpu-miR-2-1-3p"
    assert [hit.id for hit in named] == [hit.id for hit in scan]
    assert names(scan.annotate()) == expected.split()


def test_a_plants_paralogues_get_letters():
    family = [hit_at(200 * n, "MIR166" if n else "MIR165") for n in range(28)]
    found = names(result_of(*family, hit_at(9000, "MIR403")).annotate(prefix="Tca"))
    assert found[:2] == ["Tca-MIR166a", "Tca-MIR166b"]
    assert found[-4:] == ["Tca-MIR166z", "Tca-MIR166aa", "Tca-MIR166ab", "Tca-MIR403"]


def test_names_last_through_a_file_and_a_second_run(tmp_path):
    named = result_of(hit_at(900, "mir-2"), hit_at(100, "mir-2")).annotate(prefix="Dpu")
    named.filter(top=1).write(tmp_path / "hits.gff")
    saved = read_hits(tmp_path / "hits.gff")
    assert (saved.prefix, names(saved.annotate())) == ("Dpu", ["Dpu-mir-2-2"])
    assert names(saved.annotate(prefix="Dma")) == ["Dma-mir-2"]


@pytest.mark.parametrize("seed", range(20))
def test_no_two_names_are_alike(seed, tmp_path):
    rng = random.Random(seed)
    families = [None, "mir-2", "mir-2-1", "MIR166", "MIR166a", "novel-1"]
    scan = result_of(*(hit_at(200 * n, rng.choice(families)) for n in range(12)))
    labels = ["x-mir-2", "X-mir-2", "x-mir-2-1", "x-novel-1", "x-MIR166b", "."]
    known = (f"chr1\t{200 * n}\t{200 * n + 80}\t{rng.choice(labels)}\n" for n in range(0, 12, 2))
    (tmp_path / "known.bed").write_text("".join(known))
    named = scan.annotate(prefix="X", known=tmp_path / "known.bed")
    assert len({name.lower() for name in names(named)}) == len(scan)


@pytest.mark.parametrize("choice", [{"prefix": "D pu"}, {"prefix": ""}, {"locus_tag": "A_1"}])
def test_a_prefix_is_one_word(choice):
    with pytest.raises(UsageError, match="letters or digits"):
        result_of().annotate(**choice)
