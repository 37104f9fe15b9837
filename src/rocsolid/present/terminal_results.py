"""Each kind of result table, as lines for a terminal."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rocsolid.present.terminal import Screen
from rocsolid.present.terminal_curve import MOST_CURVES, drawn_curves
from rocsolid.present.text import number

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis
    from rocsolid.api.threshold import Threshold

_CELLS = "tp", "fp", "fn", "tn"
_MAIN_RATES = "threshold", *_CELLS, "tpr", "fpr", "precision"
_CURVE_BINS = 128  # Joining their ends is true to within half a dot.


def _keys(table: pl.DataFrame, before: str) -> list[str]:
    """Return the key columns, without `score` where there is only one."""
    keys = table.columns[: table.columns.index(before)]
    return [key for key in keys if key != "score" or table[key].n_unique() > 1]


def _shown(
    screen: Screen, table: pl.DataFrame, keys: list[str], rest: list[str], level: float = 0.95
) -> list[str]:
    return screen.table(table[[*keys, *rest]], level, len(keys))


def estimates(screen: Screen, table: pl.DataFrame, level: float) -> list[str]:
    """Lay out a summary or an average. Counts are shown where the rows' differ."""
    keys = _keys(table, "metric")
    is_average = table.columns[-1] == "average"
    counts = ["n_pos", "n_neg"] if table.select("n_pos", "n_neg").n_unique() > 1 else []
    columns = ["metric", "value", "low", "high", "method", *counts]
    return _shown(screen, table, keys + ["average"] * is_average, columns, level)


def meaning_of_auc(
    screen: Screen, summary: pl.DataFrame, lower: bool | list[str], is_weighted: bool
) -> list[str]:
    """Say what the first AUC means, as a share of pairs."""
    aucs = summary.filter(pl.col("metric") == "auc", pl.col("value").is_not_null())
    if aucs.is_empty():
        return []
    row = aucs.row(0, named=True)
    whose = ", ".join(
        str(row[k]) if k == "score" else f"{k} {row[k]}" for k in _keys(summary, "metric")
    )
    is_lower = lower is True or (isinstance(lower, list) and row["score"] in lower)
    auc = number(row["value"])
    percent = f"{100 * float(auc):.12g}%"
    return screen.wrapped(
        f"An AUC of {auc}{f' ({whose})' if whose else ''} means that the positive row scores "
        f"{'lower' if is_lower else 'higher'} in {percent} of the {row['n_pos'] * row['n_neg']:,} "
        f"{'weighted ' * is_weighted}pairs of a positive and a negative row, counting ties as half."
    )


def small_curves(screen: Screen, analysis: "Analysis", summary: pl.DataFrame) -> list[str]:
    """Draw the ROC curves, if they are few."""
    keys = summary.columns[: summary.columns.index("metric")]
    if summary[keys].n_unique() > MOST_CURVES:
        return []
    # The ends of bins of equal size are points of the curve, and cost one pass at any size.
    named, curves = _keys(summary, "metric"), {}
    for bins in analysis.gains(_CURVE_BINS).iter_slices(_CURVE_BINS):
        tp = np.append(0, bins["positives"].cum_sum())
        fp = np.append(0, bins["rows"].cum_sum()) - tp
        if min(tp[-1], fp[-1]) > 1e-12 * (tp[-1] + fp[-1]):
            name = ", ".join(str(bins[0, keys.index(key)]) for key in named)
            curves[name] = (fp / fp[-1]).clip(0, 1), (tp / tp[-1]).clip(0, 1)
    return drawn_curves(screen, curves) if curves else []


def points(screen: Screen, table: pl.DataFrame) -> list[str]:
    """Lay out a curve, gains, calibration or net benefit."""
    first = next(n for n in table.columns if n in ("threshold", "bin", "kind", "tpr"))
    return _shown(screen, table, _keys(table, first), table.columns[table.columns.index(first) :])


def differences(screen: Screen, table: pl.DataFrame, level: float) -> list[str]:
    adjusted = ["p_adjusted"] if table.height > 1 else []
    columns = ["first", "second", "difference", "low", "high", "p", *adjusted, "method", "verdict"]
    return _shown(screen, table, _keys(table, "first"), columns, level)


def _side_by_side(table: pl.DataFrame, metrics: dict[str, str]) -> pl.DataFrame:
    """Turn a table of estimates into one row for each curve."""
    keys = table.columns[: table.columns.index("metric")]
    rows = {name: table.filter(pl.col("metric") == metric) for name, metric in metrics.items()}
    front = next(iter(rows.values()))[keys]
    return front.hstack([found["value"].alias(name) for name, found in rows.items()])


def _whole(table: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    """Show counts as integers, unless weights made fractions of them."""
    is_whole = all((table[name] % 1 == 0).all() and (table[name] < 2**53).all() for name in names)
    return table.cast(dict.fromkeys(names, pl.Int64)) if is_whole else table


def main_rates(table: pl.DataFrame) -> pl.DataFrame:
    """Return the rows that `rates` shows where there are several curves."""
    return table.filter(pl.col("metric").is_in(_MAIN_RATES))


def rates(screen: Screen, table: pl.DataFrame, level: float) -> list[str]:
    """Lay out the results at a threshold: all of them for one curve, the main ones for several."""
    names = list(_MAIN_RATES)
    wide = _whole(_side_by_side(table, dict(zip(names, names, strict=True))), _CELLS)
    if wide.height > 1:
        return _shown(screen, wide, _keys(table, "metric"), names)
    tp, fp, fn, tn = (f"{name} {number(wide[name].item())}" for name in _CELLS)
    matrix = [
        ["truly", "called positive", "called negative"],
        ["positive", tp, fn],
        ["negative", fp, tn],
    ]
    rest = table.filter(~pl.col("metric").is_in(["threshold", *_CELLS]))
    return [*screen.grid(matrix, [False, True, True]), "", *estimates(screen, rest, level)]


def beside_locked(
    locked: "Threshold", at: pl.DataFrame, sizes: pl.DataFrame, quartiles: pl.DataFrame
) -> pl.DataFrame:
    """Set each curve's figures under those from when the threshold was locked.

    The arguments are the tables of `at(locked)`, `summary("prevalence")` and `quartiles()`.
    """
    metrics = {"alerts": "alerts", "recall": "tpr", "precision": "precision"}
    cells = _side_by_side(at, {name: name for name in _CELLS})
    now = _side_by_side(at, metrics).hstack(
        [
            sizes["value"].alias("prevalence"),
            *quartiles[["q1", "median", "q3"]].cast(pl.Float64),
            cells.select(total=pl.sum_horizontal(_CELLS)).to_series(),
        ]
    )
    figures = {name: locked.rates.get(metric) for name, metric in metrics.items()}
    figures["prevalence"] = locked.rates.get("prevalence")
    figures |= dict(zip(("q1", "median", "q3"), locked.quartiles, strict=False))
    figures["total"] = sum(locked.rates.get(name) or 0 for name in _CELLS)
    then = pl.DataFrame([figures], dict.fromkeys(figures, pl.Float64))
    both = pl.concat([then, now], how="diagonal")
    period = pl.Series("figures", ["locked"] + ["now"] * now.height)
    alert_rate = (both["alerts"] / both["total"]).fill_nan(None).alias("alert_rate")
    keys = at.columns[: at.columns.index("metric")]
    rest = "recall", "precision", "prevalence", "q1", "median", "q3"
    return pl.DataFrame([period, *both[keys], both["alerts"], alert_rate, *both[list(rest)]])


def monitoring(screen: Screen, table: pl.DataFrame) -> list[str]:
    keys = table.columns[: table.columns.index("alerts")]
    keys = [key for key in keys if key != "score" or table[key].n_unique() > 2]
    texts = table.with_columns(table[key].cast(pl.String).fill_null("") for key in keys)
    rest = table.columns[table.columns.index("alerts") :]
    return _shown(screen, _whole(texts, ("alerts",)), keys, rest)
