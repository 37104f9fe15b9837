"""The tables that describe a score's curves point by point or bin by bin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rocsolid.api.tables import in_users_units, keyed, text_column, thresholds_of, with_nulls
from rocsolid.errors import InputError, option, shown
from rocsolid.inference import intervals
from rocsolid.inference.curves import Curves
from rocsolid.inference.results import Remarks, check_count
from rocsolid.measures import calibration, gains, hull
from rocsolid.measures.curve import curve_columns, point_columns
from rocsolid.ranking.blocks import Detail
from rocsolid.ranking.keys import Array

MOST_BINS = 10_000
_MOST_TABLE_ROWS = 200_000_000
Keys = Sequence[pl.Series]


def curve_table(curves: Curves, keys: Keys) -> pl.DataFrame:
    ranking = curves.local_ranking(Detail.SCORES, "The full curve")
    starts, columns = curve_columns(ranking)
    columns["threshold"] = in_users_units(curves, columns["threshold"])
    return _points_table(curves, keys, starts, columns, bool(ranking.defined.all()))


def hull_table(curves: Curves, keys: Keys) -> pl.DataFrame:
    return vertices_table(curves, keys, hull.hull(curves.ranking(Detail.SCORES)))


def vertices_table(curves: Curves, keys: Keys, vertices: Array) -> pl.DataFrame:
    """Tabulate some of each curve's points, the first of which calls nothing."""
    ranking = curves.ranking(Detail.SCORES)
    starts = np.searchsorted(vertices["segment"], np.arange(ranking.n_segments))
    threshold = thresholds_of(curves, ranking.coding, vertices["key"])
    columns = {"threshold": threshold, **point_columns(ranking, vertices)}
    return _points_table(curves, keys, starts, columns, False)


def _points_table(
    curves: Curves, keys: Keys, starts: Array, columns: dict[str, Array], defined: bool
) -> pl.DataFrame:
    table: dict[str, Any] = {}
    for name, values in columns.items():
        if name in ("threshold", "precision"):
            table[name] = with_nulls(values, starts)
        elif name in ("tpr", "fpr"):
            table[name] = pl.Series(values, nan_to_null=not defined)
        else:
            table[name] = pl.Series(values if curves.unit == 1 else values * curves.unit)
    lengths = np.diff(starts, append=len(table["tp"]))
    segment = np.repeat(np.arange(starts.size, dtype=np.uint32), lengths) if keys else None
    return keyed(curves.name, keys, segment, table)


def _check_size(curves: Curves, size: int, name: str) -> None:
    check_count(size, name, 1, min(MOST_BINS, max(1, _MOST_TABLE_ROWS // curves.n_segments)))


def gains_table(curves: Curves, keys: Keys, bins: int) -> pl.DataFrame:
    _check_size(curves, bins, "bins")
    ranking = curves.ranking(Detail.SCORES)
    segment, ends, columns = gains.gains_columns(ranking, bins, curves.unit)
    empty = np.flatnonzero(columns["rows"] == 0)
    threshold = with_nulls(thresholds_of(curves, ranking.coding, ends), empty)
    return keyed(
        curves.name, keys, segment, {"bin": columns.pop("bin"), "threshold": threshold, **columns}
    )


def calibration_table(curves: Curves, keys: Keys, bins: int, level: float) -> pl.DataFrame:
    _check_size(curves, bins, "bins")
    ranking = curves.ranking(Detail.SCORES)
    binned = calibration.bins_by_score(ranking, np.arange(1, bins) / bins)
    steps = calibration.isotonic_bins(ranking)
    both = np.concatenate([binned, steps])
    order = np.argsort(both["segment"], kind="stable")
    both, fitted = both[order], order >= binned.size
    mass = both["pos"] + both["neg"]
    observed = both["pos"] / mass
    # Wilson's interval needs independent rows, and bins that the labels did not choose.
    size = np.where(fitted | curves.clustered, np.nan, mass * mass / both["squares"])
    low, high = intervals.wilson(
        np.where(np.isnan(size), np.nan, observed), size, intervals.critical_value(level)
    )
    notes = Remarks()
    notes.add(fitted, "The labels chose this step, so it has no interval.")
    notes.add(~fitted & curves.clustered, "Clustered rows: no interval.")
    split = calibration.brier_split(ranking, steps)
    columns = {
        "kind": pl.Series(["binned", "isotonic"]).gather(fitted.astype(np.uint32)),
        "score_low": both["low"],
        "score_high": both["high"],
        "rows": mass * curves.unit,
        "predicted": both["predicted"] / mass,
        "observed": observed,
        "low": low,
        "high": high,
        **{name: values[both["segment"]] for name, values in split.items()},
        "note": text_column([notes], fitted.size, " "),
    }
    return keyed(curves.name, keys, both["segment"], columns)


def net_benefit_table(curves: Curves, keys: Keys, thresholds: Any) -> pl.DataFrame:
    try:
        risks = (
            np.arange(1, 100) / 100
            if thresholds is None
            else np.unique(np.asarray(thresholds, float))
        )
    except (TypeError, ValueError):
        risks = np.array([np.nan])
    if not (risks.size and 0 <= risks[0] <= risks[-1] < 1):
        raise InputError(
            f"{option('thresholds')} is {shown(thresholds)}. Pass probabilities from 0 to below 1."
        )
    _check_size(curves, risks.size, "The number of thresholds")
    columns = calibration.net_benefit(curves.ranking(Detail.SCORES), risks)
    return keyed(curves.name, keys, np.repeat(np.arange(curves.n_segments), risks.size), columns)
