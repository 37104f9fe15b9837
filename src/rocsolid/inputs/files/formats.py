"""Tell a file's format from its content, since extensions are often wrong."""

import re

from rocsolid.errors import InputError, option, shown
from rocsolid.inputs.files.columnar import Columnar
from rocsolid.inputs.files.delimited import Delimited
from rocsolid.inputs.files.jsonl import JsonLines
from rocsolid.inputs.files.part import Part
from rocsolid.inputs.files.sources import Source, unpacked
from rocsolid.inputs.files.text import open_text

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COLUMNAR = {b"PAR1\x15": "parquet", b"ARROW1\0": "arrow", b"\xff\xff\xff\xff": "arrow stream"}
_JSON = re.compile(r'\s*(?:(?:```|#|//).*\s*)?(?:\[\s*)?\{\s*"')
_OTHERS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"\x89HDF": "an HDF5 file",
    b"SQLite format": "a database",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"X\n\0\0": "an R data file",
    b"RDX": "an R data file",
    b"<!doctype html": "a web page",
    b"<!DOCTYPE html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b"version https://git-lfs": "a Git LFS pointer",
}


def open_part(source: Source, sheet: str | int | None, header: bool | None) -> Part:
    source = unpacked(source)
    start = source.start(512)
    if start.startswith(_WORKBOOKS):
        from rocsolid.inputs.files.workbook import Workbook

        return Workbook(source, sheet, header)
    if sheet is not None:
        raise InputError(f"{shown(source.name)} is not a workbook. Leave out {option('sheet')}.")
    for magic, kind in _COLUMNAR.items():
        if start.startswith(magic):
            return Columnar(source, kind)
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{shown(source.name)} is a tar archive. Unpack it first.")
    for magic, kind in _OTHERS.items():
        if start.startswith(magic):
            raise InputError(
                f"{shown(source.name)} is {kind}. Save the table as CSV, Parquet or a workbook."
            )
    text = open_text(source)
    if _JSON.match(text.head):
        return JsonLines(text)
    return Delimited(text, header)
