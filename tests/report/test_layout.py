"""The layouts that the report's drawings follow."""

import numpy as np
import RNA
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scanner.folding import fold
from scanner.report.layout import layout_steps


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("ACGU", min_size=20, max_size=120), min_size=1, max_size=3))
@example(["A" * 60, "G" * 290 + "A" * 20 + "C" * 290])
def test_steps_add_up_to_viennas_positions(sequences):
    structures = [fold(sequence).structure for sequence in sequences]
    ends = np.cumsum([len(structure) for structure in structures])
    *parts, rest = np.split(layout_steps(structures), ends)
    assert len(rest) == 0
    for structure, steps in zip(structures, parts, strict=True):
        points = RNA.naview_xy_coordinates(structure)[: len(structure)]
        expected = np.array([(point.X, point.Y) for point in points])
        assert np.abs(steps.cumsum(axis=0) - (expected - expected[0])).max() <= 1
