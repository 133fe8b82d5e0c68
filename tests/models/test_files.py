"""Model files come back as they were saved, and nothing else passes for one."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from scanner.errors import DataError
from scanner.models.files import ARCHITECTURES, FORMAT_VERSION, load_model, model_bytes, model_path
from scanner.models.model import reweighted

SHIPPED = model_path("mirscan")


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_shipped_model_once_saved_is_saved_to_the_same_bytes(name, tmp_path):
    model = load_model(name)
    assert model.name == model.animal.classifier.architecture == name
    (tmp_path / "saved").write_bytes(model_bytes(model))
    assert model_bytes(load_model(tmp_path / "saved")) == model_bytes(model)


def test_a_changed_model_comes_back_changed(tmp_path):
    model = load_model("mirscan")
    plant = replace(model.plant, weights=reweighted(model.plant.weights, "hairpin", bias=0.1 + 0.2))
    path = tmp_path / "own"
    path.write_bytes(model_bytes(replace(model, name='é "\n', plant=plant)))
    loaded = load_model(path)
    assert (loaded.name, loaded.plant.weights) == ('é "\n', plant.weights)
    assert loaded.animal.weights == model.animal.weights
    assert all(np.array_equal(x, plant.gate[name]) for name, x in loaded.plant.gate.items())


def test_the_checksum_tells_two_models_of_one_name_apart(tmp_path):
    model = load_model("mirscan")
    plant = replace(model.plant, weights=reweighted(model.plant.weights, "hairpin", bias=0.125))
    checksums = []
    for own in model, replace(model, checksum="stale"), replace(model, plant=plant):
        (tmp_path / "saved").write_bytes(model_bytes(own))
        checksums.append(load_model(tmp_path / "saved").checksum)
    assert checksums[0] == checksums[1] != checksums[2] and len(checksums[0]) == 12


def test_a_pickle_is_refused_and_not_run(tmp_path):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Toucher()))
    with pytest.raises(DataError, match=r"model\.pt: not a mirscan model"):
        load_model(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("end", [0, 5, 100, 100_000, -1])
def test_a_truncated_file_is_refused(tmp_path, end):
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:end])
    with pytest.raises(DataError, match="damaged"):
        load_model(tmp_path / "cut")


def test_any_flipped_bit_is_noticed(tmp_path):
    content, rng = SHIPPED.read_bytes(), np.random.default_rng(0)
    header = int.from_bytes(content[:8], "little")
    for place in [*rng.integers(header, size=60), *rng.integers(len(content), size=20)]:
        damaged = bytearray(content)
        damaged[place] ^= 1
        (tmp_path / "flipped").write_bytes(damaged)
        try:
            model = load_model(tmp_path / "flipped")
        except DataError:
            continue
        # The last of a number's seventeen digits may not change it.
        assert chr(content[place]).isdigit() and model_bytes(model) == content


@pytest.mark.parametrize("metadata", [None, {"format": "pt"}, {"mirscan": "[]"}, {"mirscan": "{"}])
def test_other_safetensors_are_refused(tmp_path, metadata):
    save_file({"weight": np.zeros(3)}, tmp_path / "other", metadata)
    with pytest.raises(DataError, match="not a mirscan model"):
        load_model(tmp_path / "other")


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    with safe_open(SHIPPED, "numpy") as file:
        header = json.loads(file.metadata()["mirscan"]) | {"version": FORMAT_VERSION + 1}
    save_file({"new": np.zeros(3)}, tmp_path / "later", {"mirscan": json.dumps(header)})
    with pytest.raises(DataError, match="upgrade mirscan"):
        load_model(tmp_path / "later")


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(DataError, match="mirscan, cl-pmi, lmkl-d, h-dnn"):
        load_model("clpmi")


def test_the_command_lists_what_ships(mirscan):
    entries = mirscan("models").stdout.split("\n\n")
    assert [entry.split()[0] for entry in entries] == list(ARCHITECTURES)
    assert all("miRBase" in entry for entry in entries)
    assert "doi:10.3389/fgene.2019.00967" in entries[1]


def test_the_command_refuses_a_foreign_file(mirscan, fly_fa):
    result = mirscan("models", fly_fa, code=1)
    assert "not a mirscan model" in result.stderr and result.stderr.count("\n") == 1
