"""The analysis that `roc()` returns."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from rocsolid.api import compare_tables, curve_tables, operating
from rocsolid.api.notes import notes_on
from rocsolid.api.tables import estimates_table, segment_keys, stacked
from rocsolid.api.threshold import Threshold
from rocsolid.errors import InputError, option
from rocsolid.inference.averages import HOW
from rocsolid.inference.comparisons import ADJUSTMENTS
from rocsolid.inference.curves import Curves, Study
from rocsolid.inference.estimates import estimate_all
from rocsolid.inference.results import Options, check_choice, check_count
from rocsolid.measures import areas
from rocsolid.measures.metrics import DEFAULT_METRICS, Metric, parse_metric
from rocsolid.measures.rates import Setting, check_share
from rocsolid.ranking.blocks import Detail

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocsolid.inputs.files import FileTable
    from rocsolid.measures.smooth import Binormal
    from rocsolid.present.explanation import Explanation


class Analysis:
    """The ROC analysis of one or more scores, as `roc()` returns it.

    Several scores, classes and groups are rows of one table. Tables are Polars DataFrames whose
    key columns come first: `score`, then `class` and the `by` columns where they are used.
    """

    def __init__(self, study: Study, source: "FileTable | None" = None) -> None:
        self._study, self._source = study, source
        self._files_as_read = {path: path.stat() for path in source.paths} if source else {}

    @cached_property
    def _keys(self) -> list[pl.Series]:
        return segment_keys(self._study)

    @property
    def _is_single(self) -> bool:
        return len(self._study.curves) == 1 and self._study.curves[0].n_segments == 1

    def _only_curve(self, what: str, instead: str) -> Curves:
        study = self._study
        if not self._is_single:
            n_curves = len(study.curves) * study.curves[0].n_segments
            raise InputError(
                f"{what} is for one curve, but these scores, classes or groups make {n_curves:,}. "
                f"{instead}"
            )
        return study.curves[0]

    def _each_score(
        self, table: Callable[..., pl.DataFrame], *args: Any, **kwargs: Any
    ) -> pl.DataFrame:
        return stacked(
            [table(curves, self._keys, *args, **kwargs) for curves in self._study.curves]
        )

    def _metrics(
        self, names: Sequence[Any], setting: Setting, default: Sequence[str] = ()
    ) -> list[Metric]:
        if len(names) == 1 and isinstance(names[0], list | tuple):
            names = names[0]
        metrics = [
            parse_metric(name, setting, self._study.curves[0].unit) for name in names or default
        ]
        if any(metric.rule or metric.loss for metric in metrics):
            operating.check_precision(self._study)
        return metrics

    @property
    def pos_label(self) -> Any:
        """The label taken as positive; None with a score for each class."""
        return self._study.pos_label

    @property
    def neg_label(self) -> Any:
        """The label taken as negative; None with a score for each class."""
        return self._study.neg_label

    @property
    def auc(self) -> float:
        """The area under the curve, where there is one curve."""
        curves = self._only_curve("auc", 'Use summary("auc") for each, or average("auc").')
        return float(areas.auc(curves.ranking(Detail.RUNS))[0])

    @property
    def notes(self) -> list[str]:
        """What a reader of the numbers should know about the data."""
        return notes_on(self._study)

    def curve(self) -> pl.DataFrame:
        """Return the call-nothing point, then one for each distinct score, strictest first."""
        return self._each_score(curve_tables.curve_table)

    def summary(
        self,
        *metrics: str,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: Any = 0,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> pl.DataFrame:
        """Return metrics with their intervals: by default auc, gini, ap, ks and prevalence.

        Parameters
        ----------
        metrics : str
            Such as "auc", "brier", "pauc@fpr=0:0.1" or "tpr@fpr<=0.01".
        method : {"wald", "logit", "newcombe", "hanley-mcneil", "bootstrap", "bca", "none"}
            Leave it out for each metric's default. The `method` column names the one used.
        n_resamples, rng
            The bootstrap's size, and its seed or Generator.
        cost_fp, cost_fn, prevalence
            For `rate@rule` metrics, as in `threshold`.

        Examples
        --------
        >>> from rocsolid import roc
        >>> roc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8]).summary("auc", "gini")["value"].to_list()
        [0.875, 0.75]
        """
        options = Options(method, confidence_level, n_resamples, rng)
        setting = Setting(cost_fp, cost_fn, prevalence)
        parsed = self._metrics(metrics, setting, DEFAULT_METRICS)
        names = [metric.name for metric in parsed]

        def table(curves: Curves, keys: list[pl.Series]) -> pl.DataFrame:
            estimates = estimate_all(curves, parsed, options)
            operating.note_prevalence(parsed, estimates, setting)
            return estimates_table(
                curves.name, keys, names, estimates, [curves.counts()] * len(names)
            )

        summary = self._each_score(table)
        if self._is_single:
            operating.check_rules_are_met(self._study.curves[0], parsed)
        return summary

    def average(
        self,
        *metrics: str,
        how: str = "macro",
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: Any = 0,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> pl.DataFrame:
        """Average metrics (by default auc) over classes, or else over groups.

        `how` is "macro", "weighted" (by positives), "rows" (GAUC), "micro" (pooled), "ovo" or
        "ovo-weighted" (Hand and Till), or "multiclass" (for log_loss and brier). Undefined curves
        are left out, and `note` says how many. The other arguments are those of `summary`.
        """
        check_choice(how, "how", HOW)
        options = Options(method, confidence_level, n_resamples, rng)
        study, setting = self._study, Setting(cost_fp, cost_fn, prevalence)
        parsed = self._metrics(metrics, setting, ["auc"])
        return stacked(
            [
                compare_tables.average_table(study, c, self._keys, parsed, how, options, setting)
                for c in study.curves
            ]
        )

    def compare(
        self,
        baseline: Any = None,
        *,
        metric: str = "auc",
        between: str = "score",
        adjust: str | None = "holm",
        margin: float | None = None,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: Any = 0,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> pl.DataFrame:
        """Test differences, first minus second: of every pair, or of each against `baseline`.

        Parameters
        ----------
        between : str
            "score" compares scores on the same rows. The name of a `by` column compares groups.
        adjust : {"holm", "bonferroni", "bh", "none"}
            How `p_adjusted` allows for the number of rows in the table.
        margin : float, optional
            The loss tolerated. With it, `verdict` is "pass", "worse" or "inconclusive".
        method : {"wald", "bootstrap"}, optional
            By default DeLong's test for auc and gini, and the bootstrap for other metrics.
        """
        adjust = "none" if adjust is None else "bh" if adjust == "benjamini-hochberg" else adjust
        check_choice(adjust, "adjust", ADJUSTMENTS)
        options = Options(method, confidence_level, n_resamples, rng)
        (parsed,) = self._metrics([[metric]], Setting(cost_fp, cost_fn, prevalence))
        if prevalence is not None and parsed.rule is None and not parsed.within_class:
            raise InputError(
                f"{parsed.name} is only given as sampled. Leave out {option('prevalence')}, or "
                "compare a rate at a rule, such as precision@0.5."
            )
        return compare_tables.compare_table(
            self._study, self._keys, baseline, parsed, between, adjust, margin, options
        )

    def omnibus(self) -> pl.DataFrame:
        """Test whether all the scores' AUCs are equal."""
        return compare_tables.omnibus_table(self._study, self._keys)

    def threshold(
        self,
        rule: str | float,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> Threshold:
        """Choose a threshold by a rule such as "youden", "cost", "fpr<=0.01" or "alerts<=5%".

        `cost_fp` and `cost_fn` are what each error costs, and `prevalence` is the share of
        positives where the threshold will be used.

        Examples
        --------
        >>> from rocsolid import roc
        >>> roc([1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]).threshold("youden").value
        0.6
        """
        self._only_curve(
            "A locked threshold",
            f"Pass one score without {option('by')}, or use {option('at()')} for each curve's own.",
        )
        parsed = operating.rule_of(self._study, rule)
        return operating.locked_threshold(
            self._study, parsed, Setting(cost_fp, cost_fn, prevalence)
        )

    def at(
        self,
        rule_or_threshold: str | float | Threshold,
        *,
        prevalence: float | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: Any = 0,
    ) -> pl.DataFrame:
        """Return the threshold, the confusion matrix and every rate, in the summary's columns.

        A rule is applied to each curve; a number or a `Threshold` is used as it is. With
        `prevalence`, the rates that depend on it are given at that share of positives. Costs are
        1, or those that a `Threshold` was chosen with.
        """
        locked = rule_or_threshold if isinstance(rule_or_threshold, Threshold) else None
        setting = _setting_for(rule_or_threshold, cost_fp, cost_fn, prevalence)
        return self._each_score(
            operating.at_table,
            operating.rule_of(self._study, rule_or_threshold),
            setting,
            Options(method, confidence_level, n_resamples, rng),
            single=self._is_single,
            locked=locked,
        )

    def quartiles(self) -> pl.DataFrame:
        """Return each curve's score quartiles, to set beside those of a saved `Threshold`."""
        return self._each_score(operating.quartiles_table)

    def gains(self, bins: int = 10) -> pl.DataFrame:
        """Return gain and lift in bins of equal size, best scores first, ties split pro rata."""
        return self._each_score(curve_tables.gains_table, bins)

    def hull(self) -> pl.DataFrame:
        """Return the points of `curve()` that are corners of its convex hull."""
        return self._each_score(curve_tables.hull_table)

    def calibration(self, bins: int = 10, *, confidence_level: float = 0.95) -> pl.DataFrame:
        """Return the binned and the isotonic reliability curves, and the Brier score's split."""
        check_share(confidence_level, "confidence_level", "0.95")
        operating.check_precision(self._study)
        return self._each_score(curve_tables.calibration_table, bins, confidence_level)

    def net_benefit(self, thresholds: Sequence[float] | None = None) -> pl.DataFrame:
        """Return the decision curve at these risk thresholds: by default 0.01 to 0.99."""
        operating.check_precision(self._study)
        return self._each_score(curve_tables.net_benefit_table, thresholds)

    def binormal(self) -> "Binormal":
        """Fit a binormal curve by least squares on the probit scale."""
        from rocsolid.measures.smooth import fit_binormal

        curves = self._only_curve("The binormal fit", "Analyse one score and group at a time.")
        return fit_binormal(curves.ranking(Detail.SCORES))

    def explain(self) -> "Explanation":
        """Work the AUC out by hand, three ways, in exact fractions. Print the result."""
        from rocsolid.measures.by_hand import work_by_hand
        from rocsolid.present.explanation import Explanation

        curves = self._only_curve("The explanation", "Analyse one score and group at a time.")
        operating.check_precision(self._study)
        ranking = curves.local_ranking(Detail.SCORES, "The explanation")
        return Explanation(work_by_hand(ranking, curves.unit))

    def thinned_curve(
        self, kind: str = "roc", *, log_fpr: bool = False, pixels: int = 1000
    ) -> pl.DataFrame:
        """Return the rows of `curve()` that draw a chart `pixels` wide to within half a pixel.

        `kind` is "roc", "pr", "det", "threshold" or "gains". Unlike `curve()`, this is small at
        any row count, and works on rows that are not in memory.
        """
        from rocsolid.api.visuals.figures import thinned_table

        return thinned_table(self, kind, log_fpr, pixels)

    def plot(self, kind: str = "roc", ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw a figure on `ax`, or on new Matplotlib axes, and return them.

        Parameters
        ----------
        kind : {"roc", "pr", "det", "distribution", "threshold", "gains", "calibration", \
"net_benefit"}
        band, log_fpr, mean : bool
            For "roc": a pointwise confidence band, a log FPR axis, and the folds' mean curve.
        at : rule or Threshold, optional
            The operating point to mark.
        bins : int
            For "calibration".
        label : str, optional
            A name for the legend, for when several analyses share one `ax`.
        method, confidence_level, n_resamples, rng
            As in `summary`.
        """
        from rocsolid.api.visuals.figures import chart_of
        from rocsolid.present.figure import draw

        return draw(chart_of(self, kind, 2000, **options), ax)

    def save_figure(
        self, path: str | os.PathLike[str], kind: str = "roc", *, dpi: int = 300, **options: Any
    ) -> None:
        """Write a figure of `plot` at a journal's column width, as .png, .svg or .pdf."""
        from rocsolid.api.visuals.figures import chart_of
        from rocsolid.present import figure
        from rocsolid.present.export import check_suffix

        check_suffix(path, figure.SUFFIXES)
        check_count(dpi, "dpi", 50, 2400)
        figure.save(chart_of(self, kind, 4 * dpi, **options), path, dpi)

    def report(
        self,
        path: str | os.PathLike[str],
        *metrics: str,
        at: str | float | Threshold = "youden",
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        prevalence: float | None = None,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: Any = 0,
        title: str | None = None,
    ) -> None:
        """Write one HTML file that works offline: results, charts, a slider and the methods.

        `metrics` add to the default ones, and `at` is where the slider starts. The other
        arguments are those of `summary` and `at`.
        """
        from rocsolid.api.visuals.html_report import write_report

        setting = _setting_for(at, cost_fp, cost_fn, prevalence)
        options = Options(method, confidence_level, n_resamples, rng)
        write_report(self, path, metrics, at, setting, options, title)

    def __repr__(self) -> str:
        from rocsolid.present.text import summary_text

        notes = self.notes
        return summary_text(self.summary(), notes, self.pos_label)

    def _repr_html_(self) -> str:
        from rocsolid.present.text import summary_html

        notes = self.notes
        return summary_html(self.summary(), notes, self.pos_label)


def _setting_for(
    rule: Any, cost_fp: float | None, cost_fn: float | None, prevalence: float | None
) -> Setting:
    costs = rule if isinstance(rule, Threshold) else Setting()
    return Setting(
        costs.cost_fp if cost_fp is None else cost_fp,
        costs.cost_fn if cost_fn is None else cost_fn,
        prevalence,
    )
