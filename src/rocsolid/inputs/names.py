"""Find the column or sheet that a user means."""

import unicodedata
from collections.abc import Sequence

from rocsolid.errors import InputError, counted, listed, shown


def folded(name: str) -> str:
    """Return a name without what people do not see as a difference: case, padding, composition."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def resolve_name(wanted: str | int, columns: Sequence[str], what: str = "column") -> str:
    """Return the one of `columns` meant by a name, in any letter case, or by a position from 1.

    >>> resolve_name("SCORE", ["label", "score "]), resolve_name("1", ["label", "score"])
    ('score ', 'label')
    """
    if isinstance(wanted, str):
        if wanted in columns:
            return wanted
        alike = [name for name in columns if folded(name) == folded(wanted)]
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise InputError(
                f"{shown(wanted)} could be the {what} {listed(alike)}. Give its exact name."
            )
        if not (wanted.isascii() and wanted.isdigit() and len(wanted) < 10):
            raise InputError(_unknown(wanted, columns, what))
    position = int(wanted)
    if not 1 <= position <= len(columns):
        raise InputError(
            f"There is no {what} {position}: positions count from 1, and the table has "
            f"{counted(len(columns), what)} ({listed(columns)})."
        )
    return columns[position - 1]


def _unknown(wanted: str, columns: Sequence[str], what: str) -> str:
    from difflib import get_close_matches

    by_folded = {folded(name): name for name in columns}
    nearest = get_close_matches(folded(wanted), by_folded, n=1)
    hint = f" Did you mean {shown(by_folded[nearest[0]])}?" if nearest else ""
    return f"There is no {what} {shown(wanted)}.{hint} The {what}s are {listed(columns, 12)}."
