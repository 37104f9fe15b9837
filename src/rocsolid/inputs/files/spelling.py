"""How people write numbers and missing values. Python and Polars share these patterns."""

import re

MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "."]
# The same as tools write them, for the parser's case-sensitive match.
MISSING_AS_WRITTEN = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "\\N"]

_EXPONENT = "(?:e[+-]?[0-9]+)?"
GROUPING = "[ '\u00a0\u202f\u2019]"


def _number(point: str, thousands: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{thousands}|{GROUPING})[0-9]{{3}})+)"
    return f"^[+-]?(?:(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}|inf|infinity)$"


WITH_POINT = _number(r"\.", ",")
WITH_COMMA = _number(",", r"\.")
# 1,234 and 1.234 are each a fraction in one country and a whole number in another.
EITHER = "^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"

_NUMBER = re.compile(f"{WITH_POINT}|{WITH_COMMA}|^true$|^false$")


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def is_number(text: str) -> bool:
    """Say whether a cell holds a number in any spelling, true and false included."""
    return bool(_NUMBER.match(text.lower().replace("\u2212", "-").strip().rstrip("%").rstrip()))


def rough_value(text: str) -> float | None:
    """Return a cell's value, well enough to tell what kind of column it is in."""
    try:
        return float(text.replace("\u2212", "-").replace(",", ".").strip().rstrip("%"))
    except ValueError:
        return None
