"""What a ROC figure may add to its curves: their mean, and pointwise bands."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rocsolid.api.visuals.lines import by_score, short_name
from rocsolid.errors import InputError, option
from rocsolid.inference import design, intervals
from rocsolid.inference.bootstrap import resample
from rocsolid.measures.profiles import tpr_profile
from rocsolid.present.chart import COLOURS, Series
from rocsolid.present.display import percent
from rocsolid.ranking.blocks import POS, Detail
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    from rocsolid.api.visuals.charts import Charts


def mean_series(charts: "Charts", fprs: Array, band: bool) -> list[Series]:
    """Average each score's curves vertically, so that the area under it is the mean AUC."""
    study, series = charts.analysis._study, []
    if study.classes is not None and study.groups:
        raise InputError(f"{option('mean')} is over classes or groups. Leave out {option('by')}.")
    averages = charts.analysis.average("auc", **asdict(charts.options))
    for style, own in enumerate(by_score(charts.lines)):
        heights = tpr_profile(own[0].ranking, fprs)[[line.segment for line in own]]
        centre = heights.mean(axis=0)
        row = averages.row(own[0].index // own[0].curves.n_segments, named=True)
        origin = fprs[fprs == 0]
        x, y = np.concatenate([origin, fprs]), np.concatenate([origin, centre])
        name = short_name(f"{own[0].curves.name}, mean" if len(study.curves) > 1 else "Mean")
        series.append(Series(x, y, charts.label(name, "auc", row), style))
        if band and len(own) > 1:
            spread = heights.std(axis=0, ddof=1)
            low, high = np.maximum(centre - spread, 0), np.minimum(centre + spread, 1)
            label = "\u00b1 1 standard deviation"
            series.append(Series(fprs, centre, label, style, "band", low=low, high=high))
    return series


def band_series(charts: "Charts", fprs: Array) -> list[Series]:
    if charts.bundled:
        raise InputError(
            f"{option('band')} is for up to {len(COLOURS)} curves. "
            f"Plot fewer, or add {option('mean')}."
        )
    level, read, series = charts.options.confidence_level, partial(tpr_profile, fprs=fprs), []
    for own in by_score(charts.lines):
        curves = own[0].curves
        ((draws,),) = resample([curves], [read], Detail.RUNS, charts.options, fix_classes=True)
        draws.sort(axis=0)
        drawn = np.reshape(intervals.percentile(draws, level), (2, -1, fprs.size))
        # Resampling cannot vary a TPR of 0 or 1, so the band includes Wilson's interval.
        heights, sizes = read(own[0].ranking), design.effective_sizes(curves)[POS, :, None]
        least, most = intervals.wilson(heights, sizes, intervals.critical_value(level))
        low, high = np.fmin(drawn[0], least), np.fmax(drawn[1], most)
        label = f"Pointwise {percent(level)} band"
        for line in own:
            at = line.segment
            look = {"label": label, "shape": "band", "low": low[at], "high": high[at]}
            series.append(charts.series(line, fprs, heights[at], **look))
    return series
