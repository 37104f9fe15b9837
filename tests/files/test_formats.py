"""Formats, compression, several files and workbooks."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from rocsolid import InputError
from rocsolid.inputs.files import Upload, limits, open_table

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FILES = Path(__file__).parents[1] / "data" / "files"
SIX = [(0.9, 1), (0.8, 0), (0.7, 1), (0.6, 1), (0.55, 0), (0.4, 0)]


def frame(rows):
    return pl.DataFrame(
        {"score": [n / 7 for n in range(rows)], "label": [n % 2 for n in range(rows)]}
    )


def read(sources, **options):
    return open_table(sources, **options).read(["score"], ["label"])


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("rows", [6, 30_000])
@pytest.mark.parametrize("writer", ["csv", "parquet", "ipc", "ipc_stream", "ndjson"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
def test_formats_are_known_by_content_and_read_exactly(tmp_path, rows, writer, pack):
    buffer = io.BytesIO()
    getattr(frame(rows), f"write_{writer}")(buffer)
    path = tmp_path / "scores [1]*.dat"
    path.write_bytes(pack(buffer.getvalue()))
    table = open_table(path)
    assert table.read(["score"], ["label"]).rows() == frame(rows).rows()
    assert pl.concat(table.batches(["score"], ["label"], rows=7000)).rows() == frame(rows).rows()
    assert table.estimated_rows == pytest.approx(rows, rel=0.2)
    assert table.sha256() == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress, lzma.compress, bz2.compress])
def test_a_compressed_file_that_is_cut_short_is_refused(pack):
    packed = pack(frame(30_000).write_csv().encode())
    assert read(Upload("a", packed)).height == 30_000
    with pytest.raises(InputError, match="damaged or cut short"):
        read(Upload("a", packed[: len(packed) * 9 // 10]))


def test_an_upload_may_not_unpack_without_end(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_UPLOAD_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(Upload("a", gzip.compress(b"1,0.5\n" * 1000)))


def test_the_temporary_copy_goes_with_the_table(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    table = open_table(Upload("a", gzip.compress(b"label,score\n" + b"1,0.5\n" * 1_000_000, 1)))
    assert len(list(tmp_path.iterdir())) == 1
    assert table.read(["score"], ["label"]).height == 1_000_000
    del table
    assert not list(tmp_path.iterdir())


def test_json_lines_from_python_may_hold_nan_and_large_integers():
    rows = [{"label": True, "score": 2**53 + n} for n in range(20_000)]
    lines = [*map(json.dumps, rows), "", json.dumps({"score": float("nan"), "label": False})]
    table = open_table(Upload("a", "\n".join(lines).encode()))
    assert table.read(["score"], ["label"]).rows()[-2:] == [(2**53 + 19_999, True), (None, False)]
    assert table.locate(20_000) == "line 20,002"


def test_stored_types_that_are_not_plain_numbers(tmp_path):
    path = tmp_path / "a.parquet"
    columns = {"score": [Decimal("0.10"), Decimal("0.25")], "label": ["a ", "b"], "v": [[1], [2]]}
    pl.DataFrame(columns, schema_overrides={"label": pl.Categorical}).write_parquet(path)
    assert read(path).rows() == [(0.1, "a"), (0.25, "b")]
    with pytest.raises(InputError, match="'v' holds List values"):
        open_table(path).read(["v"], [])


def test_files_are_joined_by_column_name_whatever_their_form(tmp_path):
    (tmp_path / "a.csv").write_text("label,score\n1,9\n0,8\n")
    (tmp_path / "b.csv").write_text("Score;LABEL\n\n0,7;1.0\nNA;0\n")
    (tmp_path / "c.csv").write_text("label,score\n")
    frame(2).write_parquet(tmp_path / "d.parquet")
    table = open_table([tmp_path / "*.csv", tmp_path / "d.parquet"])
    expected = [(9, 1), (8, 0), (0.7, 1), (None, 0), (0, 0), (1 / 7, 1)]
    assert table.read(["score"], ["label"]).rows() == expected
    assert table.locate(3) == f"line 4 of {tmp_path / 'b.csv'}"
    assert table.locate(5) == f"row 2 of {tmp_path / 'd.parquet'}"


def test_a_folder_of_parts_is_one_table(tmp_path):
    for part in range(2):
        frame(3).write_parquet(tmp_path / f"part-{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read(tmp_path).height == 6


def test_faults_in_the_list_of_files_are_named(tmp_path):
    (tmp_path / "a.csv").write_text("label,score\n1,0.9\n")
    (tmp_path / "b.csv").write_text("label,prob\n1,0.9\n")
    for sources, message in [
        (tmp_path / "*.csv", "has no column 'score'"),
        ([tmp_path / "a.csv", tmp_path / "a*"], "given twice"),
        (tmp_path / "c.csv", "No file is called"),
        (tmp_path / "*.tsv", "No file matches"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(InputError, match=message):
            read(sources)


def test_a_workbook_keeps_every_digit_and_its_row_numbers(tmp_path):
    rows = [[], ["Title"], [None, "label", "score", "id"], [None, True, 1e-20, "007"], []]
    rows += [[None, False, 0.1234567890123456, 7], [None, True, "<1", 8]]
    path = workbook(tmp_path / "a.xlsx", data=rows, notes=[["Made in March"]])
    frame = open_table(path, where="id <> '8'").read(["score"], ["label", "id"])
    assert frame.rows() == [(1e-20, True, "007"), (0.1234567890123456, False, "7")]
    with pytest.raises(InputError, match="'<1' on row 7"):
        read(path)


def test_one_of_several_sheets_of_data_must_be_chosen(tmp_path):
    header = ["score", "label"]
    path = workbook(tmp_path / "a.xlsx", Train=[header, *SIX[:3]], Test=[header, *SIX])
    with pytest.raises(InputError, match="sheets 'Train', 'Test'"):
        read(path)
    with pytest.raises(InputError, match="Did you mean 'Test'"):
        read(path, sheet="tesst")
    assert read(path, sheet="test").rows() == read(path, sheet="2").rows() == SIX


def test_workbooks_past_the_limits_are_refused(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="reaches cell XFD1048576"):
        read(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(workbook(tmp_path / "a.xlsx", data=SIX))


def test_excel_97_and_opendocument(tmp_path):
    assert read(FILES / "excel-97.xls").rows() == SIX

    def row(cells):
        kind = "string" if isinstance(cells[0], str) else "float"
        value = "office:string-value" if kind == "string" else "office:value"
        texts = (f'<table:table-cell office:value-type="{kind}" {value}="{c}"/>' for c in cells)
        return f"<table:table-row>{''.join(texts)}</table:table-row>"

    rows = "".join(map(row, [("score", "label"), *SIX]))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="s">{rows}</table:table>'
            "</office:document-content>",
        )
    assert read(tmp_path / "a.ods").rows() == SIX


def test_a_formulas_error_is_no_missing_value(tmp_path):
    def with_error(error):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([("score", "label"), *SIX], 2):
                sheet.write_row(number, 1, row)
            sheet.write_formula("B5", "=1/0", None, error)
        return tmp_path / "a.xlsx"

    assert read(with_error("#N/A")).row(1) == (None, 0)
    for error in ("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"):
        with pytest.raises(InputError, match=re.escape(f"'{error}' on row 5")):
            read(with_error(error))


def test_a_workbooks_dates_compare_as_in_csv(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["score", "label", "day"])
        for day, row in enumerate(SIX, 1):
            sheet.write_row(day, 0, [*row, date(2024, 1, day)])
    assert read(tmp_path / "a.xlsx", where="day <= '2024-01-03'").rows() == SIX[:3]


def test_a_stored_nan_meets_no_condition(tmp_path):
    frame(3).with_columns(age=pl.Series([60.0, float("nan"), 40.0])).write_parquet(tmp_path / "a")
    assert read(tmp_path / "a", where="age > 50").rows() == [(0, 0)]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_is_named_as_one(tmp_path, kind):
    frame(3000).write_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"archive.*Unpack it first"):
        read(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "a.csv"))


def test_one_json_object_of_columns_is_named_as_one():
    with pytest.raises(InputError, match=r"one JSON object.*lines=True"):
        read(Upload("a", json.dumps({"label": [1, 0], "score": [0.9, 0.1]}).encode()))
