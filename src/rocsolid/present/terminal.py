"""Results laid out for a terminal. Users' text is shown, never obeyed."""

import os
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

from rocsolid.present.text import aligned, number, printable

if TYPE_CHECKING:
    import polars as pl

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
# People copy these, and a rounded threshold calls other rows.
_IN_FULL = "threshold", "score_low", "score_high"


@dataclass(frozen=True, slots=True)
class Screen:
    """What a stream can show."""

    is_terminal: bool = False
    colour: bool = False
    encoding: str = "utf-8"
    width: int = 100

    @classmethod
    def of(cls, stream: TextIO) -> "Screen":
        is_terminal = stream.isatty()
        is_plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
        width = min(max(shutil.get_terminal_size().columns, 40), 100) if is_terminal else 100
        return cls(is_terminal, is_terminal and not is_plain, stream.encoding or "utf-8", width)

    @property
    def has_unicode(self) -> bool:
        return self.encoding.lower().startswith("utf")

    @property
    def most_rows(self) -> int:
        return 200 if self.is_terminal else 100_000

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and text else text

    def safe(self, text: object) -> str:
        """Escape control characters, and any that the stream cannot encode."""
        return printable(text).encode(self.encoding, "backslashreplace").decode(self.encoding)

    def wrapped(self, text: str, first: str = "") -> list[str]:
        return textwrap.wrap(
            self.safe(text),
            self.width,
            initial_indent=first,
            subsequent_indent=" " * len(first),
            break_long_words=False,
            break_on_hyphens=False,
        )

    def facts(self, facts: Iterable[tuple[str, str]]) -> list[str]:
        """Lay out named facts, one under another."""
        lines = []
        for name, fact in facts:
            first, *rest = self.wrapped(fact, name.ljust(11))
            lines += [self.styled(name, "bold") + first.removeprefix(name), *rest]
        return lines

    def notes(self, notes: Iterable[str]) -> list[str]:
        lines = [line for note in notes for line in self.wrapped(note, "- ")]
        return [self.styled("Notes", "bold"), *lines] if lines else []

    def grid(self, rows: Sequence[Sequence[str]], right: Sequence[bool]) -> list[str]:
        """Align cells under the first row, which is the header."""
        header, *body = aligned([[self.safe(cell) for cell in row] for row in rows], right)
        return [self.styled(header, "bold"), *body]

    def table(self, table: "pl.DataFrame", level: float = 0.95, keys: int = 0) -> list[str]:
        """Lay out a result table without its notes. Its first `keys` columns are not repeated."""
        names = [
            column.name
            for at, column in enumerate(table)
            if column.name not in ("note", "high")
            and (at < keys or column.null_count() < len(column))
        ]
        rows = [[f"{100 * level:.10g}% interval" if name == "low" else name for name in names]]
        above: list[str] = []
        for row in table.head(self.most_rows).iter_rows(named=True):
            key = [str(row[name]) for name in names[:keys]]
            same = next((at for at, text in enumerate(above) if text != key[at]), len(above))
            rows.append([*[""] * same, *key[same:], *(_cell(row, name) for name in names[keys:])])
            above = key
        right = [at >= keys and table[name].dtype.is_numeric() for at, name in enumerate(names)]
        lines = self.grid(rows, right)
        if (hidden := table.height - self.most_rows) > 0:
            lines.append(f"... and {hidden:,} more rows. Pass -o table.csv or --json for all.")
        return lines


def _cell(row: dict[str, Any], name: str) -> str:
    value = row[name]
    if value is None or (name == "method" and value == "none"):
        return "-"
    if name == "low":
        return f"{number(value)} to {number(row['high'])}"
    if name in _IN_FULL:
        return str(value)
    is_figure = isinstance(value, int | float) and not isinstance(value, bool)
    return number(value) if is_figure and name not in ("first", "second") else str(value)


def table_notes(table: "pl.DataFrame") -> list[str]:
    """Return each distinct note of a table once, with the metrics that it is about."""
    if "note" not in table.columns:
        return []
    if "metric" not in table.columns:
        return table["note"].drop_nulls().unique(maintain_order=True).to_list()
    about: dict[str, list[str]] = {}
    for note, metric in (
        table.select("note", "metric").drop_nulls().unique(maintain_order=True).rows()
    ):
        about.setdefault(note, []).append(metric)
    return [f"{', '.join(metrics)}: {note}" for note, metrics in about.items()]


def joined(*blocks: Sequence[str]) -> str:
    """Join blocks of lines, with a blank line between those that are not empty."""
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
