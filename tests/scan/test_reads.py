"""What small-RNA reads do to a scan. All reads here are simulated."""

import csv
import io
import random
from collections import Counter
from functools import cache
from itertools import count

import numpy as np
import pytest
import simulated_reads as sim
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from example_scans import CORE, MIR395, finding, guide_of, log_odds, noise, scan, sequence
from simulated_reads import Arm, reverse_complement, simulate

from scanner.api import scanning
from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Inputs
from scanner.genome.pieces import Part
from scanner.genome.readers import read_genome
from scanner.models.files import load_model
from scanner.scan.shortlist import hopeful, promising

# A gene of no known family: a lower stem, a duplex with two mismatches, and a loop.
FIVE, LOOP, THREE = "TCAGTTGCACGATAGGTCATCG", "TTATTCATAACT", "ATGACCAATCGTGAAACTGACT"
NEW = "GCTAGACTGGAAG" + FIVE + LOOP + THREE + "CCAGTCTTGCA"
AT = 3000  # where it lies in the genome
ARMS = (AT + 13, AT + 35), (AT + 47, AT + 69)


@cache
def genome(gene=NEW):
    fly = sequence("fly")
    return fly[100_000:][:AT] + gene + fly[110_000:113_000] + fly[CORE]


@cache
def plain():
    return scan(genome())


def new_gene(hits):
    return finding(hits, AT, AT + len(NEW), "+") or finding(hits, AT, AT + len(NEW), "-")


def stacks(five, three, arms=ARMS):
    return [Arm(*arms[0], "+", five), Arm(*arms[1], "+", three)]


def stacks_on(hit, guide=200, star=20):
    return [
        Arm(x.start, x.end, hit.strand, guide if x is hit.guide_arm else star) for x in hit.arms
    ]


def known_stacks():
    return [x for hit in plain() if hit.family and hit.score > 0.9 for x in stacks_on(hit)]


@pytest.fixture
def library(tmp_path):
    numbers = count()
    return lambda inserts: sim.write_collapsed(tmp_path / f"lib{next(numbers)}.fa", inserts)


def text_of(hits, format="gff3"):
    hits.write(text := io.StringIO(), format)
    return text.getvalue()


@pytest.mark.parametrize("guide", ["5p", "3p"])
@pytest.mark.parametrize("strand", "+-")
def test_reads_raise_a_new_gene_and_set_its_strand_arms_and_guide(library, guide, strand):
    depths = (400, 30) if guide == "5p" else (30, 400)
    reads = library(simulate(genome(), stacks(*depths) + known_stacks(), background=100))
    text = genome() if strand == "+" else reverse_complement(genome())
    (hit,) = [x for x in scan(text, reads=reads) if FIVE in x.sequence]
    assert (hit.strand, hit.guide, hit.family) == (strand, guide, None)
    assert [hit.mature(x) for x in hit.arms] == [FIVE, THREE]
    assert hit.score > 0.9 and hit.evidence.reads > 4
    assert hit.support.supported and hit.support.loci == 1
    assert (hit.support.reads_5p, hit.support.reads_3p) == pytest.approx(depths, abs=3)


def test_reads_choose_the_strand_that_sequence_alone_does_not(library):
    alone = new_gene(plain())
    other = "+" if alone.strand == "-" else "-"
    shift = 2 if other == "+" else -2  # the overhangs change ends
    arms = [Arm(x.start + shift, x.end + shift, other, n) for x, n in zip(alone.arms, (300, 30))]  # noqa: B905
    hit = new_gene(scan(genome(), reads=library(simulate(genome(), arms))))
    assert hit.strand == other and log_odds(hit) > log_odds(alone)


def test_a_silent_gene_keeps_nearly_its_score(library):
    hits = scan(genome(), reads=library(simulate(genome(), known_stacks()[:4])))
    silent = [x for x in plain() if x.score > 0.5 or x == new_gene(plain())]
    pairs = [(x, finding(hits, x.start, x.end, x.strand)) for x in silent]
    pairs = [(a, b) for a, b in pairs if not b.support.reads_5p + b.support.reads_3p]
    assert len(pairs) >= 5
    for before, after in pairs:
        assert -1 <= after.evidence.reads <= 0 and not after.support.supported
        assert log_odds(after) > log_odds(before) - 1.5
        assert (after.arms, after.guide, after.family) == (before.arms, before.guide, before.family)
    assert not any("reads" in x.evidence or x.support for x in plain())


def test_silence_takes_no_weak_call_off_the_list(library):
    fly = sequence("fly")
    before = scan(fly)
    reads = simulate(fly, [x for hit in before.hits[:3] for x in stacks_on(hit)])
    after = scan(fly, reads=library(reads))
    assert sum(x.score < 0.1 for x in before) >= 10
    assert not [x for x in before if not any(y.start < x.end and x.start < y.end for y in after)]


def scattered(lengths, strands, reach, first=""):
    """Stacks of uneven depth all over the new gene, and so far around it."""
    rng, arms = random.Random(0), []
    for start in range(AT - reach, AT + len(NEW) + reach - 20):
        for strand in strands:
            end = start + rng.choice(lengths)
            read = genome()[start:end]
            if (read if strand == "+" else reverse_complement(read)).startswith(first):
                arms.append(Arm(start, end, strand, int(rng.expovariate(1 / 12))))
    return simulate(genome(), arms, tailing=0.05)


@pytest.mark.parametrize(
    "kind",
    [
        {"lengths": [21], "strands": "+-", "reach": 300},
        {"lengths": [25, 26, 27, 28, 29], "strands": "+", "reach": 1000, "first": "T"},
        {"lengths": range(18, 33), "strands": "+", "reach": 0},
    ],
    ids=["siRNA", "piRNA", "breakdown"],
)
def test_other_small_rna_does_not_pass(library, kind):
    hits = scan(genome(), reads=library(scattered(**kind) + simulate(genome(), known_stacks())))
    covered = [x for x in hits if abs(x.start - AT) <= kind["reach"] + 30]
    assert not any(x.support.supported or x.evidence.reads > 2 for x in covered)
    assert not any(x.score > 0.5 for x in covered if x is not new_gene(hits))
    assert any(x.support.supported for x in hits)  # the library does work


def test_a_lone_stack_of_a_pirnas_length_does_not_pass(library):
    inserts = simulate(genome(), [Arm(ARMS[0][0], ARMS[0][0] + 29, "+", 500), *known_stacks()])
    hits = scan(genome(), reads=library(inserts))
    assert not new_gene(hits) or log_odds(new_gene(hits)) < log_odds(new_gene(plain())) + 1
    assert not any(x.support.reads_5p for x in hits if x is new_gene(hits))


def test_trimmed_and_tailed_reads_count(library):
    guides = {FIVE: 10, FIVE[:-2]: 20, FIVE + "A": 30, FIVE + "AAA": 25, FIVE[:-1] + "TT": 15}
    wrong = {FIVE[:5] + "A" + FIVE[6:]: 50, FIVE + "CCCC": 50}
    hit = new_gene(scan(genome(), reads=library(Counter(guides | wrong | {THREE + "A": 9}))))
    assert (hit.support.reads_5p, hit.support.reads_3p) == (100, 9)
    assert guide_of(hit) == FIVE and hit.support.precision_5p == 1 and hit.evidence.reads > 3


def test_a_stack_brings_in_a_hairpin_that_the_plain_scan_lacks(library):
    loop = "".join(random.Random(0).choices("AACCT", k=200))
    gene = NEW.replace(LOOP, LOOP[:6] + loop + LOOP[6:])
    arms = ARMS[0], (ARMS[1][0] + 200, ARMS[1][1] + 200)
    reads = library(simulate(genome(gene), stacks(500, 40, arms)))

    def whole(hits):
        return [x for x in hits if FIVE in x.sequence and THREE in x.sequence]

    (hit,) = whole(scan(genome(gene), reads=reads))
    assert whole(scan(genome(gene))) == []
    assert hit.score > 0.5 and [hit.mature(x) for x in hit.arms] == [FIVE, THREE]


def test_a_stack_brings_in_a_gene_with_many_copies_and_says_so(library):
    text = "".join(NEW + noise(900, k) for k in range(12)) + sequence("fly")[100_000:140_000]
    hits = scan(text, reads=library(Counter({FIVE: 900, THREE: 60})))
    own = [x for x in hits if FIVE in x.sequence]
    assert [(x.support.loci, x.support.reads_5p) for x in own] == [(12, 900)] * 12
    assert text_of(hits).count("read_loci=12") == 12
    assert hits.libraries[0].placed == 960  # a read with many places is one read


@pytest.mark.parametrize("origin", [AT - 200, AT + 20, AT + 300])
def test_reads_count_beside_and_across_the_origin_of_a_circle(library, origin):
    ring = SeqRecord(Seq(genome()[origin:] + genome()[:origin]), "ring")
    ring.annotations["topology"] = "circular"
    hits = scan(ring, reads=library(Counter({FIVE: 400, THREE: 30})))
    (hit,) = [x for x in hits if FIVE in x.sequence]
    assert hit.evidence.reads > 4 and (hit.support.reads_5p, hit.support.loci) == (400, 1)


def test_a_plant_gene_is_supported_by_a_clean_duplex_in_two_libraries(library):
    text = sequence("arabidopsis")[MIR395]
    gene = next(x for x in scan(text, clade="plant") if x.family == "MIR395")

    def supported(*libraries):
        reads = [library(simulate(text, arms)) for arms in libraries]
        hit = finding(scan(text, clade="plant", reads=reads), gene.start, gene.end, gene.strand)
        return hit.support.supported

    elsewhere, other = [Arm(10, 31, "+", 50)], "+" if gene.strand == "-" else "-"
    assert supported(stacks_on(gene)) and supported(stacks_on(gene), stacks_on(gene, 5, 0))
    assert not supported(stacks_on(gene), elsewhere)
    assert not supported(stacks_on(gene, star=0))
    assert not supported([*stacks_on(gene), Arm(gene.start + 30, gene.start + 54, other, 300)])


def test_counts_have_a_row_for_each_arm_and_a_column_for_each_library(library):
    libraries = Counter({FIVE: 70, THREE: 5}), Counter({FIVE: 3, FIVE[:-1]: 1, "ACGT" * 5: 9})
    hits = scan(genome(), reads=list(map(library, libraries)))
    header, *rows = csv.reader(io.StringIO(text_of(hits, "counts")), "excel-tab")
    assert header == ["id", "lib0", "lib1"] and len(rows) == 2 * len(hits)
    name = new_gene(hits).id
    assert [x for x in rows if x[1:] != ["0", "0"]] == [
        [f"{name}-5p", "70", "4"],
        [f"{name}-3p", "5", "0"],
    ]
    assert [(x.reads, x.placed) for x in hits.libraries] == [(75, 75), (13, 4)]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A library's inserts, its collapsed file, and the scan with it."""
    inserts = simulate(genome(), stacks(300, 30) + known_stacks(), background=300)
    path = sim.write_collapsed(tmp_path_factory.mktemp("reads") / "sample.fa", inserts)
    text = text_of(scan(genome(), reads=path))
    assert text.count("supported=yes") >= 2
    return inserts, path, text


def test_every_form_of_a_library_gives_the_same_bytes(sample, tmp_path):
    inserts, _, expected = sample
    records = sim.numbered(sim.trimmed_reads(inserts))
    for path in (
        sim.write_fastq(tmp_path / "sample.fastq.gz", sim.raw_reads(inserts, sim.KITS["truseq"])),
        sim.write_alignments(tmp_path / "sample.bam", records, genome(), sort=True),
    ):
        assert text_of(scan(genome(), reads=path)) == expected


@pytest.mark.parametrize("size", [197, 1010, AT + 13, AT + 14])
def test_any_chunk_size_gives_the_same_bytes(sample, size):
    assert text_of(scan(genome(), reads=sample[1], chunk_size=size)) == sample[2]


def test_two_workers_give_the_same_bytes(sample, monkeypatch):
    monkeypatch.setattr(scanning, "workers_for", lambda bases, threads: threads)
    assert text_of(scan(genome(), reads=sample[1], chunk_size=1000, threads=2)) == sample[2]


def test_a_hopeless_hairpin_is_still_measured_if_it_has_a_stack(fly_fa):
    candidates = np.zeros(2, CANDIDATE)
    candidates["start"], candidates["end"], candidates["gate"] = [0, 500], [100, 600], -30
    candidates["logit"], candidates["family"] = -30, -1
    candidates["stacked"] = [False, True]
    with read_genome([fly_fa]) as spool:
        inputs = Inputs(Part.whole(spool), load_model("mirscan").plant, spool.bases, reads=True)
        assert len(promising(candidates, inputs)) == 0
        assert hopeful(candidates, inputs)["start"].tolist() == [500]
