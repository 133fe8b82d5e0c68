import json
from dataclasses import replace

import pytest
from placed_hits import hit_at, result_of

from scanner.annotate.summary import open_summary
from scanner.errors import DataError, UsageError
from scanner.hits import LibraryCounts, ReadSupport


def test_the_summary_has_the_figures_and_a_table_for_multiqc(tmp_path):
    reads = ReadSupport(7, 1, 1.0, 1.0, True, (3, 4), (0, 1))
    scan = result_of(hit_at(0, "let-7", support=reads), hit_at(200, "mir-1", score=0.2))
    scan = replace(scan, libraries=(LibraryCounts("a", 90, 80, 70), LibraryCounts("b", 9, 8, 7)))
    with open_summary(tmp_path / "bee_mqc.json", (), beside="-") as write:
        write(scan, {"window": 99, "clade": "auto"})
    summary = json.loads((tmp_path / "bee_mqc.json").read_text())
    assert (summary["format"], summary["version"]) == (1, scan.version)
    assert summary["settings"].items() >= {"window": 99, "clade": "animal", "min_score": 0}.items()
    counts = {"hits": 2, "above_cutoff": 1, "expected_false": 0.9, "supported": 1}
    assert summary["counts"].items() >= counts.items()
    families = summary["completeness"]
    assert (families["found"], families["missing"][0]) == (1, "mir-1")
    assert summary["libraries"][1] == {
        "name": "b",
        "reads": 9,
        "sized": 8,
        "placed": 7,
        "in_arms": 5,
    }
    assert summary["plot_type"] == "table"
    assert summary["data"]["bee"].keys() == summary["headers"].keys()
    assert summary["data"]["bee"]["reads_placed"] == 77


def test_a_bad_place_is_refused_before_the_work(tmp_path):
    hits = tmp_path / "hits.gff"
    for path, beside, error in (
        (hits, hits, UsageError),
        ("-", "-", UsageError),
        (tmp_path / "no" / "x.json", hits, DataError),
    ):
        with pytest.raises(error), open_summary(path, (), beside):
            pytest.fail("the work began")
