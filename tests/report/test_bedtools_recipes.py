"""The bedtools recipes of docs/browsers.md, run as they are written."""

import re
import subprocess
from pathlib import Path

from scanner.formats.gff import read_scan

PAGE = Path(__file__).parents[2] / "docs/browsers.md"


def test_the_recipes_select_what_they_say(make_scan, save_scan, save_genome, tmp_path):
    scan = make_scan(12)
    save_genome(scan)
    save_scan(scan, "hits.gff.gz")
    save_scan(scan, "hits.bed")
    coding = scan.hits[0]
    # The exon touches the hairpin's first base, but neither arm.
    (tmp_path / "genes.gff").write_text(
        f"{coding.seqid}\t.\tgene\t1\t3000\t.\t+\t.\tID=gene\n"
        f"{coding.seqid}\t.\tCDS\t{coding.start - 50}\t{coding.start + 1}\t.\t+\t0\tParent=gene\n"
    )
    section = PAGE.read_text(encoding="utf-8").split("## bedtools")[1]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, check=True)

    def names(file, column=3):
        rows = (line.split("\t") for line in (tmp_path / file).read_text().splitlines())
        return {name for row in rows for name in row[column].split(",")}

    every = {hit.id for hit in scan.hits}
    assert names("noncoding.bed") == every - {coding.id}
    assert {hit.id for hit in read_scan(tmp_path / "noncoding.gff").hits} == every - {coding.id}
    assert (tmp_path / "noncoding.gff").read_text().count("\tmiRNA\t") == 2 * (len(every) - 1)
    assert names("clusters.tsv", column=4) == every
    assert names("clusters.tsv", column=3) == {"6"}
    lengths = sorted(map(len, (tmp_path / "flanked.fa").read_text().split()[1::2]))
    assert lengths == sorted(len(hit.sequence) + 200 for hit in scan.hits)
