import re
import subprocess
from collections import Counter
from dataclasses import replace

import pysam
import pytest
from made_up_scans import circular_scan, enriched, made_up_scan
from placed_hits import hit_at, result_of

from scanner.api import Result
from scanner.formats.annotations import locus_of, read_annotation
from scanner.formats.rows import Rows

SCANS = [made_up_scan(), enriched(made_up_scan()), circular_scan(), made_up_scan(0)]


@pytest.mark.parametrize("format", ["ncbi", "mirbase"])
@pytest.mark.parametrize("sort", ["position", "rank"])
@pytest.mark.parametrize("scan", SCANS)
def test_gt_accepts_them(scan, format, sort, tmp_path):
    Result.of(scan).write(tmp_path / "x.gff", format, sort=sort)
    subprocess.run(["gt", "gff3validator", "-typecheck", "so", tmp_path / "x.gff"], check=True)


def test_gffread_sees_one_gene_a_hit(tmp_path):
    scan = Result.of(made_up_scan()).annotate(prefix="Dpu")
    scan.write(tmp_path / "x.gff", "ncbi")
    gff = subprocess.check_output(["gffread", "--keep-genes", tmp_path / "x.gff"], text=True)
    assert gff.count("\tgene\t") == gff.count("\tprimary_transcript\t") == len(scan)
    gtf = subprocess.check_output(["gffread", "-T", tmp_path / "x.gff"], text=True)
    genes = Counter(re.findall(r'\ttranscript\t.*gene_id "(.*?)"', gtf))
    assert genes == {f"gene-{hit.id}": 3 for hit in scan}


def test_a_gene_model_has_what_genbank_asks_for(tmp_path):
    scan = result_of(hit_at(900), hit_at(100, "mir-2")).annotate(prefix="Dpu")
    scan.write(tmp_path / "x.gff", "ncbi")
    gene, hairpin, arm, *_ = (x.tags() for x in Rows(tmp_path / "x.gff") if x.type != "exon")
    assert (hairpin["parent"], arm["parent"]) == (gene["id"], hairpin["id"])
    assert {x["locus_tag"] for x in (gene, hairpin, arm)} == {"Dpu_mir00002"}
    assert hairpin["product"] == "microRNA Dpu-mir-2 precursor"
    assert (arm["product"], arm["ncrna_class"]) == ("microRNA Dpu-miR-2-5p", "miRNA")
    assert arm["inference"] == f"ab initio prediction:mirscan:{scan.version}"
    scan.annotate(locus_tag="AB12").write(tmp_path / "x.gff", "ncbi")
    assert "locus_tag=AB12_mir00002;" in (tmp_path / "x.gff").read_text()


@pytest.mark.parametrize("format", ["ncbi", "mirbase"])
def test_they_are_indexed_and_can_be_known_genes_in_turn(format, tmp_path):
    scan = result_of(hit_at(100, "mir-2"), hit_at(900, strand="-")).annotate(prefix="Dpu")
    scan.write(tmp_path / "x.gff.gz", format)
    with pysam.TabixFile(str(tmp_path / "x.gff.gz")) as file:
        assert "Name=Dpu-novel-1" in next(file.fetch("chr1", 900, 901))
    expected = [replace(locus_of(x), name=x.name, rank=0, family="") for x in scan]
    assert read_annotation(tmp_path / "x.gff.gz").loci == expected
