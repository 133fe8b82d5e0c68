"""What a caller gets wrong is an error of ours, and what it asks for is kept within reason."""

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from scanner.api import Scanner
from scanner.errors import MirscanError, UsageError


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"top": 2.5}, "--top must be a whole number, not 2.5"),
        ({"top": True}, "whole number"),
        ({"window": 128.0}, "window must be a whole number, not 128.0"),
        ({"step": 10**30}, "step must be from 1 to 10,000"),
        ({"threads": "2"}, "--threads must be a whole number, not '2'"),
        ({"min_score": "high"}, "--min-score must be a number"),
        ({"max_mfe": [-20]}, "--max-mfe must be a number"),
    ],
)
def test_arguments_of_the_wrong_kind_are_refused(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        Scanner(**arguments)


def test_numpy_numbers_become_plain_ones():
    scanner = Scanner(top=np.int64(3), window=np.int32(100), min_score=np.float32(0.5))
    values = scanner.cutoffs.top, scanner.settings.window, scanner.cutoffs.min_score
    assert repr(values) == "(3, 100, 0.5)"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"a": None}, "sequence of a must be a string or a Seq, not NoneType"),
        ({1: "ACGT"}, "name must be a string"),
        (SeqRecord(None, "a"), "sequence of a must be"),
        (SeqRecord(Seq(None, 9), "a"), "a length but no sequence"),
        (Seq(None, 9), "a length but no sequence"),
        ([SeqRecord(Seq("ACGT"), "a"), None], "give paths"),
        (None, "give paths"),
        (b"ACGT", "give paths"),
    ],
)
def test_what_is_no_sequence_is_refused(source, cause):
    with pytest.raises(MirscanError, match=cause):
        Scanner().scan(source)


def test_a_huge_step_is_bad_usage(mirscan, fly_fa):
    assert "--step" in mirscan(fly_fa, "--exhaustive", "--step", 10**20, code=2).stderr


def test_an_input_that_is_all_masked_gets_a_warning(caplog):
    scanner = Scanner(clade="animal", skip_masked=True)
    scanner.scan("acgt" * 9 + "ACGT" * 2)
    assert "masked" not in caplog.text
    scanner.scan("acgt" * 9 + "NNNN" * 2)
    assert "100% of the input is masked" in caplog.text
