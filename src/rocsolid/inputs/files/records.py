"""Text to records with their line numbers."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files import limits

#: Programs often write free text between these without quoting it.
OFTEN_UNQUOTED = "\t|"
_SEPARATORS = ",;\t| "
_FENCE = "```"  # Around a table copied from a chat or a README.
_LINES_JUDGED = 100
_LONGEST_JUDGED = 50_000


def find_separator(head: str) -> str:
    from clevercsv import Detector

    lines = (line for line in io.StringIO(head, newline=None) if not line.startswith(("#", _FENCE)))
    first = [line[:_LONGEST_JUDGED].rstrip("\n") + "\n" for line in islice(lines, _LINES_JUDGED)]
    sample = "".join(first[: max(5, _LONGEST_JUDGED // max(map(len, first), default=1))])
    # The library would try ' and ~ as quotes, which they are not here, and padding as a separator.
    bare = re.sub(r"[\0'~]|(?<![^ ,;\t|\n]) +| +(?=[,;\t|\n])", "", sample)
    dialect = Detector().detect(bare, delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def records(
    lines: Iterable[str], separator: str, file: str, *, cut: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and cells. `cut` says that more lines would follow."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            if line.startswith(_FENCE):
                yield "\n"
            else:
                yield line.strip(" \n") + "\n" if separator == " " else line

    number = 1
    try:
        for cells in csv.reader(watched(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1 or (cells and cells[-1].endswith("\n")):
                # Stray quotes are harmless within a line, but across lines they swallow rows.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
                widths = {line.count(separator) + 1 for line in taken if line.strip()}
                if separator in OFTEN_UNQUOTED and widths == {len(cells)} != {1}:
                    raise csv.Error("each of its lines is a whole row")
            yield number, cells
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        if cut and "end of data" in str(error):
            return
        raise InputError(
            f'Line {number:,} of {shown(file)} opens a quote (") that is not closed properly. '
            "Remove it, or quote the whole cell and double the quotes inside."
        ) from None
