import pandas as pd
from made_up_scans import enriched, made_up_scan

from scanner.api import Result


def test_pandas_takes_a_result_as_a_flat_table():
    result = Result.of(enriched(made_up_scan()))
    table = pd.DataFrame(result)
    assert table.equals(pd.DataFrame(result.rows()))
    assert table.start.tolist() == [hit.start for hit in result]
    assert table.evidence_reads.sum() == 1.25 * len(result)
    assert table.reads_3p.tolist() == [hit.support.reads_3p for hit in result]
    assert table.mature_5p[0] == result[0].mature(result[0].arms[0])


def test_hits_without_reads_leave_gaps_and_no_hits_leave_no_rows():
    result = Result.of(made_up_scan())
    assert pd.DataFrame(result).reads_5p.isna().tolist() == [not hit.support for hit in result]
    assert pd.DataFrame(Result.of(made_up_scan(0))).empty
