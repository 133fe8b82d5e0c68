"""Cut-offs give what a new scan would, or refuse."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_scans import made_up_scan

from scanner.cutoffs import apply_cutoffs, overlay
from scanner.errors import UsageError
from scanner.hits import Cutoffs

SCAN = made_up_scan(20)
cutoffs = st.builds(
    Cutoffs,
    st.none() | st.sampled_from([0, 0.3, 0.5, 1]),
    st.none() | st.sampled_from([-15, -30, -45]),
    st.none() | st.integers(1, 22),
)


def test_limits_are_inclusive_and_ranks_are_renumbered():
    limit = sorted(hit.mfe for hit in SCAN.hits if hit.score == 0.5)[0]
    kept = apply_cutoffs(SCAN, Cutoffs(0.5, limit)).hits
    assert [x.id for x in kept] == [x.id for x in SCAN.hits if x.score >= 0.5 and x.mfe <= limit]
    assert (kept[-1].score, kept[-1].mfe) == (0.5, limit)
    assert [hit.rank for hit in kept] == list(range(1, len(kept) + 1))


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(cutoffs, cutoffs)
def test_two_steps_equal_one_or_are_refused(first, second):
    try:
        twice = apply_cutoffs(apply_cutoffs(SCAN, first), second)
    except UsageError:
        assert first != Cutoffs() != second
    else:
        assert twice == apply_cutoffs(SCAN, overlay(second, first))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Cutoffs(min_score=0.5), Cutoffs(min_score=0.4)),
        (Cutoffs(max_mfe=-30), Cutoffs(max_mfe=-20)),
        (Cutoffs(top=5), Cutoffs(top=6)),
        (Cutoffs(top=5), Cutoffs(max_mfe=-50)),
    ],
)
def test_loosening_is_refused(first, second):
    with pytest.raises(UsageError, match="scan again"):
        apply_cutoffs(apply_cutoffs(SCAN, first), second)


def test_tightening_is_allowed():
    loose, strict = Cutoffs(0.1, -15, 10), Cutoffs(0.5, -15, 3)
    assert len(apply_cutoffs(apply_cutoffs(SCAN, loose), strict).hits) == 3


@pytest.mark.parametrize(
    "wrong", [Cutoffs(math.nan), Cutoffs(1.5), Cutoffs(max_mfe=20), Cutoffs(top=0)]
)
def test_nonsense_is_refused(wrong):
    with pytest.raises(UsageError, match="must be"):
        apply_cutoffs(SCAN, wrong)
