"""Scans and profiles that release 0.1.0 stored open whole."""

from pathlib import Path

from scanner.api import read_hits
from scanner.formats import gff, profiles
from scanner.hits import Cutoffs

HERE = Path(__file__).parent


def test_a_scan_opens_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(gff, "FORMAT_VERSION", 7)
    scan = read_hits(HERE / "fly.gff")
    assert len(scan) == 18
    assert not scan.extra and not any(hit.extra for hit in scan)
    scan.write(tmp_path / "again.gff")
    assert (tmp_path / "again.gff").read_text() == (HERE / "fly.gff").read_text()


def test_bed_and_tsv_keep_their_columns(tmp_path):
    for name in ("top3.bed", "top3.tsv"):
        read_hits(HERE / "fly.gff").filter(top=3).write(tmp_path / name)
        old, new = ((folder / name).read_text().splitlines() for folder in (HERE, tmp_path))
        assert [x.split("\t")[:26] for x in new] == [x.split("\t") for x in old]


def test_a_profile_opens_whole(monkeypatch):
    monkeypatch.setattr(profiles, "PROFILE_VERSION", 7)
    profile = profiles.load_profile(HERE / "fly.toml")
    assert profile == profiles.Profile("mirscan", "animal", Cutoffs(0.5618, -13.0))
    assert len(read_hits(HERE / "fly.gff").filter(profile=HERE / "fly.toml")) == 9
