"""A slow step is reused only for the same inputs."""

import runpy
from itertools import count

import numpy as np
import pytest

from scanner.train.cache import cached, source_of


def test_any_change_of_the_key_remakes_the_step(tmp_path):
    long = np.zeros(100_000)
    changed = np.where(np.arange(len(long)) == 50_000, 1.0, long)  # where its repr has an ellipsis
    keys = [(long, "a"), (changed, "a"), (long, "b"), (long.astype("f4"), "a"), (long.copy(), "a")]
    make = count().__next__
    assert [cached(tmp_path / "work", "step", key, make) for key in keys] == [0, 1, 2, 3, 0]
    assert cached(tmp_path / "work", "other", keys[0], make) == 4


def test_a_step_that_fails_leaves_nothing_to_reuse(tmp_path):
    with pytest.raises(ZeroDivisionError):
        cached(tmp_path, "step", 1, lambda: 1 / 0)
    assert cached(tmp_path, "step", 1, lambda: "made") == "made"


def test_an_edit_anywhere_in_a_functions_module_changes_the_key(tmp_path):
    def key(rate):
        (tmp_path / "step.py").write_text(f"RATE = {rate}\ndef step(): return RATE\n")
        return source_of(runpy.run_path(tmp_path / "step.py")["step"])

    assert key(1) == key(1) != key(2)
