"""Models that the first release fine-tuned open whole, and score as they did there."""

import json
from pathlib import Path

import pytest
from example_scans import MIR395, finding, genes

from scanner.api import Scanner
from scanner.classify import classify_records
from scanner.formats.fasta import read_records
from scanner.models.files import ARCHITECTURES, load_model, model_bytes
from scanner.parallel.executors import open_executor

FOLDER = Path(__file__).parent
# For each hit: its place, its hairpin and family terms, and the score that `classify` gave it.
RELEASED = json.loads((FOLDER / "models.json").read_text())


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_released_model_scores_as_it_did(architecture, fly_fa, tmp_path):
    model = load_model(FOLDER / f"{architecture}.safetensors")
    (tmp_path / "saved").write_bytes(model_bytes(model))
    scanner = Scanner(model=tmp_path / "saved", clade="animal", min_score=0, threads=1)
    ((_, fly),) = read_records(fly_fa)
    hits = {(x.start, x.end, x.strand): x for x in scanner.scan(fly[247_000:251_000])}
    assert model.animal.classifier.architecture == architecture
    for start, end, strand, hairpin, family, bare in RELEASED[architecture]:
        hit = hits[start, end, strand]
        with open_executor(model, 1) as executor:
            (verdict,) = classify_records([("x", hit.sequence)], model, "animal", executor)
        assert (hit.evidence.hairpin, hit.evidence.family) == pytest.approx(
            (hairpin, family), abs=0.02
        )
        assert verdict.score == pytest.approx(bare, abs=0.002)


def test_a_released_model_scans_a_plant(arabidopsis_fa):
    ((_, plant),) = read_records(arabidopsis_fa)
    scanner = Scanner(model=FOLDER / "mirscan.safetensors", clade="plant", min_score=0)
    hits = scanner.scan(plant[MIR395])
    assert any(finding(hits, *x) for x in genes("arabidopsis", MIR395).values())
