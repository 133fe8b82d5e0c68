import json

import pytest
from placed_hits import hit_at, result_of

from scanner.annotate.lineages import lineages
from scanner.api import read_hits
from scanner.cli.main import run


@pytest.fixture
def call(tmp_path, monkeypatch, capfd):
    """Run a command line in this process, in a folder that has a few scans."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scanner.cli.main.one_thread_per_process", lambda: None)
    result_of(hit_at(900, "mir-2"), hit_at(100, "mir-2"), hit_at(5000)).write("hits.gff")
    for name, lineage in (("bee.gff", "insects"), ("=worm.gff", "nematodes")):
        families = [x for x, p in lineages().tree[lineage].chances.items() if p > 0.5]
        hits = [hit_at(100 * n, x) for n, x in enumerate(families) if x != "let-7"]
        result_of(*hits, hit_at(50_000, "mir-1"), hit_at(60_000, "let-7", score=0.1)).write(name)

    def call(line, code=0):
        assert run(line.split()) == code
        return capfd.readouterr()

    return call


def test_annotate_writes_what_filter_carries_on(call, tmp_path):
    (tmp_path / "known.bed").write_text("1\t100\t180\tdpu-mir-2a\t0\t+\n")
    (tmp_path / "genes.gff").write_text("chr1\t.\tCDS\t4000\t6000\t.\t-\t0\tID=spi\n")
    options = "--prefix Dpu --known known.bed --genes genes.gff --locus-tag AB12"
    said = call(f"annotate hits.gff {options} -o named.gff --summary s.json").err
    assert said.endswith(
        "1 at known loci, 0 close to a known sequence, 2 neither; 2 intergenic, 1 CDS\n"
    )
    assert [x.name for x in read_hits("named.gff")] == ["Dpu-mir-2-1", "dpu-mir-2a", "Dpu-novel-1"]
    assert json.loads((tmp_path / "s.json").read_text())["counts"]["known"] == 1
    for format in ("gff3", "ncbi", "mirbase", "tsv"):
        direct = call(f"annotate hits.gff {options} --format {format} -q")
        assert direct == call(f"filter named.gff --format {format} -q")


def test_families_counts_genes_and_names_the_missing(call):
    table, said = call("families bee.gff")
    rows = [line.split("\t") for line in table.splitlines()]
    assert rows[0] == ["family", "expected", "bee.gff"]
    assert ["let-7", "yes", "0"] in rows and ["mir-1", "yes", "2"] in rows
    assert [x[0] for x in rows if x[1] == "yes"] == lineages().tree["insects"].expected
    assert said.endswith("expected in insects; missing: let-7\n")


def test_several_genomes_expect_what_their_shared_lineage_has(call):
    table, said = call("families bee.gff =worm.gff")
    assert table.startswith("family\texpected\tbee.gff\t'=worm.gff\n")
    assert "mir-54\tno\t0\t1\n" in table and said.endswith("expected in protostomes\n")
    assert "mir-54\tyes\t0\t1\n" in call("families bee.gff =worm.gff --lineage Nematodes").out


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("families bee.gff --lineage bugs", 2, "no lineage is called 'bugs'"),
        ("families bee.gff bee.gff", 2, "given twice"),
        ("families bee.gff none.gff", 1, "cannot read none.gff"),
        ("families bee.gff -o bee.gff", 2, "also an input"),
        ("annotate hits.gff --summary hits.gff", 2, "also an input"),
        ("annotate - --genes -", 2, "only one file"),
        ("annotate hits.gff --prefix a;b", 2, "--prefix must be"),
    ],
)
def test_a_fault_is_one_line_and_no_data(call, line, code, message):
    out, err = call(f"{line} -q", code)
    assert (out, err.count("\n")) == ("", 1) and message in err
