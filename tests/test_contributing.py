"""The contributors' page adds a term and a source, and both work as it says."""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from example_scans import CORE, scan, sequence

from scanner.api import Scanner, read_hits
from scanner.evidence import scorer
from scanner.scan import proposals

PAGE = Path(__file__).parent.parent / "docs" / "contributing.md"


@pytest.fixture(scope="module")
def examples():
    names = {}
    for code in re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M):
        exec(code, names)
    return names


def test_the_term_reaches_the_score_and_the_file(examples, monkeypatch, tmp_path):
    term, before = examples["StrongTerm"], scan(sequence("fly")[CORE])
    columns = [(name, scorer.CANDIDATE[name]) for name in scorer.CANDIDATE.names]
    listed = {
        "TERMS": (*scorer.TERMS, term),
        "CANDIDATE": np.dtype([*columns, *term.columns.items()]),
    }
    for name, value in listed.items():  # as if the class stood in the list from the start
        old = getattr(scorer, name)
        for module in [x for key, x in sys.modules.items() if key.startswith("scanner.")]:
            if vars(module).get(name) is old:
                monkeypatch.setattr(module, name, value)

    scanner = Scanner(clade="animal", min_score=0, threads=1)
    assert [x.score for x in scanner.scan(sequence("fly")[CORE])] == [x.score for x in before]
    animal = scanner.model.animal
    weights = {**animal.weights, "strong": {"cost": 2.0}}
    scanner.model = scanner.model.with_clade("animal", replace(animal, weights=weights))
    scanner.scan(sequence("fly")[CORE]).write(tmp_path / "hits.gff")
    hits = read_hits(tmp_path / "hits.gff")
    shares = [sum(map(x.sequence.count, "GC")) / len(x.sequence) for x in hits]
    assert [x.evidence.strong for x in hits] == pytest.approx(-2 * np.array(shares), abs=0.01)
    assert len(hits) >= 8


def test_the_source_alone_finds_its_gene(examples, monkeypatch):
    monkeypatch.setattr(proposals, "SOURCES", (examples["from_motif"],))
    assert [x.family for x in scan(sequence("fly")[CORE])] == ["mir-9"]
