"""A saved CL-PMI, LMKL-D or H-DNN decides its own scores, whenever it was saved."""

from itertools import pairwise

import numpy as np
import pytest

from scanner.folding import fold
from scanner.models.cl_pmi.classifier import ClPmi
from scanner.models.h_dnn.classifier import HDnn
from scanner.models.lmkl_d.classifier import LmklD

LET_7 = "UGAGGUAGUAGGUUGUAUAGUUUGGAAUAUUACCACCGGUGAACUAUGCAAUUUUCUACCUUACC"
HAIRPINS = [fold(x) for x in (LET_7, 3 * LET_7[::-1], "GGGCAUNCGAAAGGAUGCCC", "AU" * 9)]


def drawn(shapes, low, high):
    random = np.random.RandomState(0)  # NumPy keeps this generator's stream for ever
    return {name: random.uniform(low, high, x).astype(np.float32) for name, x in shapes.items()}


def first_cl_pmi():
    norms = {"pooled": 32, "lstm": 40, "dense": 256, "relu": 256}
    shapes = {"sequence.kernel": (36, 16), "structure.kernel": (27, 16), "output.kernel": (256, 1)}
    shapes |= {"sequence.bias": 16, "structure.bias": 16, "output.bias": 1, "lstm.bias": (2, 80)}
    shapes |= {
        "lstm.kernel": (2, 32, 80),
        "lstm.recurrent": (2, 20, 80),
        "dense.kernel": (1280, 256),
    }
    shapes |= {f"{name}.{x}": size for name, size in norms.items() for x in ("mean", "shift")}
    scales = {f"{name}.{x}": size for name, size in norms.items() for x in ("gain", "deviation")}
    return drawn(shapes, -0.3, 0.3) | drawn(scales, 0.5, 1.5)


def first_scaling():
    return drawn({"centre": 29, "spread": 29}, 0.1, 0.4)


def first_lmkl_d():
    shapes = {"gate": (30, 4), "deep": (3, 3), "vectors": (9, 29), "coefficients": 9, "bias": 1}
    return first_scaling() | drawn(shapes, -0.5, 0.5)


def first_h_dnn():
    shapes = {"thresholds": 2, "odds": 5}
    for layer, (inputs, outputs) in enumerate(pairwise((29, 512, 256, 64, 32, 16, 2))):
        shapes |= {f"dense{layer}.kernel": (2, inputs, outputs), f"dense{layer}.bias": (2, outputs)}
    tree = {"parents": np.array([0, 2]), "kept": np.ones(29), "ranks": np.ones((2, 29))}
    return first_scaling() | tree | drawn(shapes, -0.3, 0.3)


# Tensors as the first release laid them out, and the logits that it gave.
FIRST = {
    ClPmi: (first_cl_pmi, [-1.26523, -0.9021, 0.78845, -0.06576]),
    LmklD: (first_lmkl_d, [-0.44039, -0.5721, -0.35506, -0.40651]),
    HDnn: (first_h_dnn, [-0.02249, -0.02304, -0.02192, -0.02201]),
}


@pytest.mark.parametrize("architecture", FIRST)
def test_the_first_releases_tensors_give_its_logits(architecture):
    tensors, logits = FIRST[architecture]
    model = architecture.from_tensors(tensors())
    assert model.logits(HAIRPINS) == pytest.approx(logits, abs=2e-5)
    again = architecture.from_tensors(model.to_tensors())
    assert again.logits(HAIRPINS).tolist() == model.logits(HAIRPINS).tolist()


@pytest.mark.parametrize(
    ("architecture", "name", "factor"),
    [
        (ClPmi, "layout", [2, 1, 1, 2, 1, 1]),
        (LmklD, "scale", 0.5),
        (HDnn, "leeway", 0.5),
        *(
            (architecture, name, 0.5)
            for architecture in (LmklD, HDnn)
            for name in ("limit", "shuffles.mean", "shuffles.variance", "shuffles.bounds")
        ),
    ],
)
def test_a_constant_is_read_from_the_file(architecture, name, factor):
    model = architecture.from_tensors(FIRST[architecture][0]())
    tensors = model.to_tensors()
    changed = architecture.from_tensors(tensors | {name: tensors[name] * factor})
    assert np.abs(changed.logits(HAIRPINS) - model.logits(HAIRPINS)).max() > 1e-4
    assert (changed.to_tensors()[name] == tensors[name] * factor).all()


@pytest.mark.parametrize("layout", [[160, 9, 16, 0, 20, 256], [161, 9, 16, 5, 20, 256]])
def test_an_impossible_layout_is_refused(layout):
    with pytest.raises(ValueError, match="layout"):
        ClPmi.from_tensors(first_cl_pmi() | {"layout": np.array(layout)})
