"""A condition on dates and times keeps the same rows in every format, or is refused."""

from datetime import date, datetime, time, timedelta

import polars as pl
import pytest

from rocsolid import InputError
from rocsolid.inputs.files import open_table

VISITS = pl.DataFrame(
    {
        "row": [1, 2, 3, 4],
        "date": [date(2022, 1, 1), date(2023, 1, 1), date(2024, 1, 1), None],
        "seen at": [datetime(2022, 1, 1), datetime(2023, 1, 1), datetime(2023, 1, 1, 9), None],
        "clock": [time(8), time(9), time(10), None],
        "note": ["date > 1", "a", "b", "c"],
    }
).with_columns(tokyo=pl.col("seen at").dt.replace_time_zone("Asia/Tokyo"))


@pytest.fixture(params=["parquet", "csv"])
def path(request, tmp_path):
    path = tmp_path / f"visits.{request.param}"
    getattr(VISITS, f"write_{request.param}")(path)
    return path


def kept(path, where):
    return open_table(path, where=where).read(["row"], [])["row"].to_list()


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("date > '2022-06-01'", [2, 3]),
        ("'2022-06-01' < DATE and row < 3", [2]),
        ("date = '2023-01-01'", [2]),
        ("date = '2023-01-01 00:00'", [2]),
        ("date >= '2023-01-01 00:00:00'", [2, 3]),
        ("date NOT BETWEEN '2023-01-01' AND '2023-05-01'", [1, 3]),
        ("date IN ('2022-01-01', '2024-01-01')", [1, 3]),
        ("\"seen at\" > '2023-01-01'", [3]),
        ("\"seen at\" <= '2023-01-01 00:00:00'", [1, 2]),
        ("\"seen at\" < '2023-01-01 08:30'", [1, 2]),
        ("\"seen at\" < '2023-01-01T09:30'", [1, 2, 3]),
        ("\"seen at\" >= DATE '2023-01-01'", [2, 3]),
        ("\"seen at\" <> '2023-01-01'", [1, 3]),
        ("tokyo >= '2023-01-01 09:00'", [3]),
        ("clock > '08:30'", [2, 3]),
        ("note = 'date > 1' AND date IS NOT NULL", [1]),
    ],
)
def test_typed_and_written_times_keep_the_same_rows(path, where, rows):
    assert kept(path, where) == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("date > 2022-06-01", "Put a date in single quotes"),
        ("date > 6/1/2022", "Put a date in single quotes"),
        ("date > '6/1/2022'", "Write a date as in"),
        ("date > '2022-6-1'", "Write a date as in"),
        ('"seen at" BETWEEN 2022 AND 2023', "Compare 'seen at' with a value such as '2024-"),
        ("tokyo >= '2023-01-01T00:00:00Z'", "Leave out the time zone"),
    ],
)
def test_values_that_would_keep_other_rows_are_refused(path, where, message):
    with pytest.raises(InputError, match=message):
        kept(path, where)


def test_a_column_may_be_called_self(tmp_path):
    (path := tmp_path / "t.csv").write_text("row,self\n1,5\n2,7\n3,9\n")
    assert kept(path, "self > 6") == [2, 3]


def test_a_duration_needs_its_unit(tmp_path):
    stays = pl.DataFrame({"row": [1, 2], "stay": [timedelta(days=1), timedelta(days=3)]})
    stays.write_parquet(path := tmp_path / "stays.parquet")
    assert kept(path, "stay > '2 days'") == kept(path, "INTERVAL '2 days' < stay") == [2]
    with pytest.raises(InputError, match="such as '2 days'"):
        kept(path, "stay > 2")


def test_a_cell_that_is_no_time_is_named(tmp_path):
    text = "row,seen\n1,2023-01-01 09:00\n2,NA\n3,2023-01-02\n"
    (path := tmp_path / "t.csv").write_text(text)
    assert kept(path, "seen > '2023-01-01 10:00'") == [3]
    assert kept(path, "seen LIKE '2023-01-01%'") == [1]
    path.write_text(text + "4,soon\n")
    with pytest.raises(InputError, match="'soon' on line 5, which is no date"):
        kept(path, "seen > '2023-01-01 10:00'")
