"""The plain printout of an analysis, and its notebook display."""

import html
import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rocsolid.errors import shown

if TYPE_CHECKING:
    import polars as pl

_MOST_ROWS = 60
_WIDTH = 100


def number(value: Any, digits: int = 4) -> str:
    """Format a figure so that rounding never makes it look like exactly 0 or 1."""
    if value is None:
        return "-"
    if isinstance(value, int) or (
        math.isfinite(value) and 1 < abs(value) < 1e15 and value % 1 == 0
    ):
        return f"{int(value):,}"
    if value != 0 and not 10.0 ** (1 - digits) <= abs(value) < 1e15:
        return f"{value:.{digits - 1}g}"
    while abs(value) != 1 and abs(round(value, digits)) == 1:
        digits += 1
    return f"{value:,.{digits}f}"


def printable(text: object) -> str:
    """Show control characters in a user's text as escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _columns(text: str) -> int:
    """Return how many columns of a terminal some text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Sequence[Sequence[str]], right: Sequence[bool]) -> list[str]:
    """Lay out rows of cells in columns, with those marked `right` aligned to the right."""
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (cell.rjust if to_right else cell.ljust)(width + len(cell) - _columns(cell))
            for cell, width, to_right in zip(row, widths, right, strict=True)
        ).rstrip()
        for row in rows
    ]


def _layout(
    summary: "pl.DataFrame", notes: Sequence[str], pos_label: Any
) -> tuple[str, list[list[str]], list[bool], list[str]]:
    """Return the title, the cells under their header, the columns' alignment and the notes."""
    keys = summary.columns[: summary.columns.index("metric")]
    if summary["score"].n_unique() == 1:
        keys = keys[1:]
    title = "ROC analysis" + ("" if pos_label is None else f", positive class {shown(pos_label)}")
    counts = ["n_pos", "n_neg"] if keys else []
    if not keys:
        title += f": {summary['n_pos'][0]:,} positive and {summary['n_neg'][0]:,} negative rows"
    rows = [[*map(printable, keys), "metric", "value", "95% interval", "method", *counts]]
    footnotes: dict[str, dict[str, None]] = {}
    for row in summary.head(_MOST_ROWS).iter_rows(named=True):
        interval = "-" if row["low"] is None else f"{number(row['low'])} to {number(row['high'])}"
        cells = [row["metric"], number(row["value"]), interval, row["method"]]
        rows.append(
            [*(printable(row[key]) for key in keys), *cells, *(number(row[c]) for c in counts)]
        )
        if row["note"]:
            footnotes.setdefault(row["note"], {})[row["metric"]] = None
    hidden = summary.height - _MOST_ROWS
    more = [f"{hidden:,} more rows are in summary()."] if hidden > 0 else []
    remarks = [f"{', '.join(metrics)}: {note}" for note, metrics in footnotes.items()]
    right = [False] * len(keys) + [False, True, True, False] + [True] * len(counts)
    return title, rows, right, [*more, *notes, *remarks]


def summary_text(summary: "pl.DataFrame", notes: Sequence[str], pos_label: Any) -> str:
    title, rows, right, remarks = _layout(summary, notes, pos_label)
    wrapped = [
        textwrap.fill(note, _WIDTH, initial_indent="- ", subsequent_indent="  ") for note in remarks
    ]
    return "\n".join([title, "", *aligned(rows, right), *([""] if wrapped else []), *wrapped])


def summary_html(summary: "pl.DataFrame", notes: Sequence[str], pos_label: Any) -> str:
    title, rows, right, remarks = _layout(summary, notes, pos_label)

    def line(cells: Sequence[str], tag: str) -> str:
        sides = ("right" if to_right else "left" for to_right in right)
        tagged = (
            f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tagged)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    items = "".join(f"<li>{html.escape(note)}</li>" for note in remarks)
    return (
        f"<p><strong>{html.escape(title)}</strong></p><table><thead>{line(rows[0], 'th')}</thead>"
        f"<tbody>{body}</tbody></table><ul>{items}</ul>"
    )
