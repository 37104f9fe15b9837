"""Results worded for the page, the report and figure legends."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from rocsolid.present.text import aligned, number, printable

MOST_ROWS = 400
TITLES = {
    "auc": "AUC",
    "gini": "Gini",
    "ap": "Average precision",
    "ks": "KS",
    "prevalence": "Prevalence",
    "eer": "Equal error rate",
    "brier": "Brier score",
    "log_loss": "Log loss",
}
_METHODS = {"delong": "DeLong", "hanley-mcneil": "Hanley\u2013McNeil", "bca": "BCa", "none": ""}
Row = Mapping[str, Any]
Table = dict[str, Any]


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def interval_text(row: Row, digits: int = 4) -> str:
    if row["low"] is None:
        return ""
    between = " to " if row["low"] < 0 else "\u2013"
    return f"{number(row['low'], digits)}{between}{number(row['high'], digits)}"


def estimate_text(row: Row, digits: int = 4, level: float | None = None) -> str:
    """Write a value with its interval, if it has one: '0.778 (95% CI 0.254–0.973)'."""  # noqa: RUF002
    name = "" if level is None else f"{percent(level)} CI "
    interval = interval_text(row, digits)
    return number(row["value"], digits) + (f" ({name}{interval})" if interval else "")


def method_text(row: Row) -> str:
    return " + ".join(_METHODS.get(name, name.capitalize()) for name in row["method"].split("+"))


def threshold_text(value: float | None) -> str:
    """Write a threshold with every digit, so that it can be copied and used."""
    return "none" if value is None else repr(value)


def table(
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    names: int = 1,
    total: int | None = None,
    notes: Sequence[str | None] = (),
) -> Table:
    """Return a table of text whose first `names` columns are names, and the rest figures."""
    remarks = [note for note in dict.fromkeys(notes) if note]
    if total is not None and total > len(rows):
        remarks.append(f"These are the first {len(rows):,} of {total:,} rows.")
    return {"title": title, "header": header, "rows": rows, "names": names, "notes": remarks}


def _names(frame: pl.DataFrame, before: str) -> list[str]:
    return frame.columns[: frame.columns.index(before)]


def comparison_table(frame: pl.DataFrame, level: float) -> Table:
    keys, rows = _names(frame, "difference"), frame.head(MOST_ROWS).to_dicts()
    tests = ["p", "p_adjusted"] if frame.height > 1 else ["p"]
    header = "AUC difference", f"{percent(level)} CI", "p", "p, Holm-adjusted"
    cells = [
        [
            *(printable(row[key]) for key in keys),
            number(row["difference"]),
            interval_text(row),
            *("< 1e-300" if row[test] == 0 else number(row[test]) for test in tests),
            method_text(row),
        ]
        for row in rows
    ]
    return table(
        "Paired comparison",
        [
            *(key.capitalize() if key in ("first", "second") else printable(key) for key in keys),
            *header[: 2 + len(tests)],
            "Method",
        ],
        cells,
        names=len(keys),
        total=frame.height,
        notes=[
            "The difference is first minus second, on the same rows.",
            *(r["note"] for r in rows),
        ],
    )


def average_table(title: str, frame: pl.DataFrame, level: float) -> Table:
    keys, rows = _names(frame, "metric"), frame.head(MOST_ROWS).to_dicts()
    cells = [
        [
            *(printable(row[k]) for k in keys),
            number(row["value"]),
            interval_text(row),
            method_text(row),
        ]
        for row in rows
    ]
    return table(
        title,
        ["Score", *map(printable, keys[1:]), "Mean AUC", f"{percent(level)} CI", "Method"],
        cells,
        names=len(keys),
        total=frame.height,
        notes=[row["note"] for row in rows],
    )


def rates_table(frame: pl.DataFrame, names: Sequence[str], rule: str, level: float) -> Table:
    """Lay out the table of `at()` with one row for each of the curves named."""
    titles = {"tpr": "Sensitivity", "specificity": "Specificity", "precision": "PPV", "npv": "NPV"}
    cuts = frame.filter(metric="threshold")
    columns = [
        names,
        [threshold_text(value) for value in cuts["value"].head(len(names))],
        *(map(estimate_text, frame.filter(metric=name).iter_rows(named=True)) for name in titles),
    ]
    header = ["Curve", "Threshold", *(f"{t} ({percent(level)} CI)" for t in titles.values())]
    rows, notes = list(zip(*columns, strict=False)), cuts["note"].head(len(names)).to_list()
    return table(f"Each curve at {rule}", header, rows, total=cuts.height, notes=notes)


def plain_summary(overview: Mapping[str, Any]) -> str:
    """Write the main figures as text, for a reader whose mail or viewer runs no scripts."""
    rows = [["Curve", "Metric", "Value", overview["interval"]]] + [
        [curve["name"], figure["title"], figure["text"], figure["interval"]]
        for curve in overview["curves"]
        for figure in curve["figures"]
    ]
    return "\n".join([*aligned(rows, [False, False, True, False]), "", *overview["notes"]])


def gains_table(frame: pl.DataFrame) -> Table:
    columns = {
        "rows": "Rows",
        "positives": "Positives",
        "rate": "Positive rate",
        "lift": "Lift",
        "gain": "Share found so far",
        "cumulative_lift": "Lift so far",
    }

    def text(value: float | None, column: str) -> str:
        if column not in ("rows", "positives") or value is None:
            return number(value)
        return f"{value:,.1f}" if frame["rows"][0] >= 10 else number(value, 3)

    cells = [
        [str(row["bin"]), threshold_text(row["threshold"]), *(text(row[c], c) for c in columns)]
        for row in frame.iter_rows(named=True)
    ]
    notes = ["Rows at the edge of two deciles are shared between them."]
    return table("Gains by decile", ["Decile", "Threshold", *columns.values()], cells, notes=notes)
