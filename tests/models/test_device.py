"""What a GPU would be asked to do, which can be seen without one."""

import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from scanner.models.cl_pmi.network import predict
from scanner.models.features.table import FEATURES
from scanner.models.files import load_model
from scanner.models.h_dnn.network import forward
from scanner.models.lmkl_d.kernels import _add_product, localised
from scanner.models.tensors import as_type

ROWS = np.zeros((4, len(FEATURES)), np.float32)


def cl_pmi(model):
    letters = np.zeros((4, 2, model.layout.width), np.uint8)
    return predict(model.layout, as_type(model.weights, np.float32), letters)


SCORING = {
    "cl-pmi": cl_pmi,
    "h-dnn": lambda model: forward(as_type(model.networks[0], np.float32), ROWS),
    "lmkl-d": lambda model: _add_product(localised, model.kernel, ROWS, ROWS, *ROWS.T[:2]),
}


@pytest.mark.parametrize("name", SCORING)
def test_every_product_is_in_full_precision(name):
    model = load_model(name).animal.classifier
    program = jax.jit(lambda: SCORING[name](model)).lower().as_text()
    products = [line for line in program.splitlines() if "dot_general" in line]
    assert products and all("HIGHEST" in line for line in products)


@pytest.mark.parametrize("module", ["cl_pmi.network", "h_dnn.network", "lmkl_d.kernels"])
def test_no_model_reserves_the_cards_memory(module):
    name = "XLA_PYTHON_CLIENT_PREALLOCATE"
    code = f"import os, scanner.models.{module}; print(os.environ['{name}'])"
    plain = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", code], env=plain, text=True) == "false\n"
