"""Two typed lists, as a table that the file reader can take."""

import io
import re

import polars as pl

from rocsolid.errors import InputError, counted
from rocsolid.inputs.files.spelling import is_missing, is_number

_OPENING = re.compile(r"(?:\w+\s*(?:=|<-)\s*)?(?:c|(?:np\.)?array)?[\[({]+")
_DECIMAL_COMMA = re.compile(r"[^,.]*(,[^,.]+)?")


def items_of(text: str, *, numbers: bool) -> list[str]:
    """Split a list as people type it, or copy it from a spreadsheet, Python or R.

    >>> items_of("[0.9, 0.8]", numbers=True), items_of("0,9 0,8", numbers=True)
    (['0.9', '0.8'], ['0,9', '0,8'])
    """
    text = text.strip()
    if opening := _OPENING.match(text):
        text = text[opening.end() :].rstrip(")]}").strip()
    text = text.rstrip(",;")
    pieces = text.replace(";", " ").split()
    decimal_commas = numbers and len(pieces) > 1 and all(map(_DECIMAL_COMMA.fullmatch, pieces))
    breaks = r";[ \t]*\n?|[\t\n]" if decimal_commas else r"[,;][ \t]*\n?|[\t\n]"
    cells = re.split(breaks, text.replace("\r", "")) if text else []
    items: list[str] = []
    for cell in cells:
        # "no disease" is one label where something else separates the labels.
        words = cell.split()
        apart = numbers or len(cells) == 1 or all(is_number(w) or is_missing(w) for w in words)
        items += (words or [""]) if apart else [cell.strip()]
    return [item.strip("'\"") for item in items]


def _has_headings(labels: list[str], scores: list[str]) -> bool:
    """Say whether the lists are spreadsheet columns that were copied with their names."""
    if not (labels and scores) or labels[0] in labels[1:]:
        return False
    firsts = labels[0], scores[0]
    return all(text[:1].isalpha() and not (is_number(text) or is_missing(text)) for text in firsts)


def as_file(labels: str, scores: str) -> bytes:
    """Return an Arrow file, in which a cell needs no quoting and a row's number is its place."""
    columns = {"label": items_of(labels, numbers=False), "score": items_of(scores, numbers=True)}
    if _has_headings(*columns.values()):
        columns = {name: items[1:] for name, items in columns.items()}
    n_labels, n_scores = map(len, columns.values())
    if n_labels != n_scores or not n_labels:
        raise InputError(
            f"There {'is' if n_labels == 1 else 'are'} {counted(n_labels, 'label')} and "
            f"{counted(n_scores, 'score')}. Type one label and one score for each case, separated "
            "by commas, spaces or new lines."
        )
    file = io.BytesIO()
    pl.DataFrame(columns).write_ipc(file)
    return file.getvalue()
