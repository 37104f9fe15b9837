"""Draw a chart with Matplotlib, fit for a journal."""

import os
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, NullLocator

from rocsolid.atomic import replacing
from rocsolid.present.chart import Axis, Chart, Series
from rocsolid.present.export import check_suffix

SUFFIXES = ".png", ".svg", ".pdf"
#: One column of a journal page, and about one and a half, in inches.
SQUARE, WIDE = (3.5, 3.5), (4.8, 3.3)
_MARKERS = "osD^vP<X"
_JOURNAL: dict[Any, Any] = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.linewidth": 0.7,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "rocsolid",
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(chart: Chart, path: str | os.PathLike[str], dpi: int) -> None:
    """Write a figure without pyplot, so that no window opens and no figure stays behind."""
    suffix = check_suffix(path, SUFFIXES)[1:]
    with mpl.rc_context(_JOURNAL), replacing(path) as draft:
        figure = Figure(SQUARE if chart.square else WIDE)
        figure.subplots_adjust(left=0.15, bottom=0.14, right=0.98, top=0.97)
        _draw(chart, figure.add_subplot(), alone=True)
        figure.savefig(
            draft,
            format=suffix,
            dpi=dpi,
            metadata=_UNDATED.get(suffix),
            bbox_inches="tight",
            pad_inches=0.04,
        )


def draw(chart: Chart, ax: Axes | None) -> Axes:
    """Draw on these axes, or on a new pyplot figure."""
    if ax is not None:
        return _draw(chart, ax, alone=False)
    import matplotlib.pyplot as plt

    _, ax = plt.subplots(figsize=(5, 5) if chart.square else (6.4, 4.4), layout="constrained")
    return _draw(chart, ax, alone=False)


def _draw(chart: Chart, ax: Axes, *, alone: bool) -> Axes:
    # A second chart on the same axes takes the next colours, and joins the legend.
    earlier = [line for line in ax.lines if getattr(line, "_rocsolid_series", None)]
    styles = [line._rocsolid_series.style for line in earlier]  # type: ignore[attr-defined]
    shift = max((style + 1 for style in styles if style is not None), default=0)
    entries = {label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    for series in chart.series:
        handle = _draw_series(ax, series.shifted(shift))
        if series.label:
            entries.pop(series.label, None)
            entries[series.label] = handle
    _set_axis(ax, "x", chart.x)
    _set_axis(ax, "y", chart.y)
    if chart.square:
        ax.set_box_aspect(1)
    ax.grid(True, color="0.5", alpha=0.14, linewidth=0.5)
    ax.set_axisbelow(True)
    if entries:
        look: dict[str, Any] = {"fontsize": 7 if alone else "small", "handlelength": 2.6}
        legend = _legend(ax, entries, loc=chart.legend, **look)
        size = legend.get_window_extent().transformed(ax.transAxes.inverted())
        if alone and size.width + size.height > 0.98:  # it would cross the diagonal
            _legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, -0.15), **look)
    return ax


def _legend(ax: Axes, entries: dict[str, Any], **look: Any) -> Legend:
    legend = ax.legend(entries.values(), entries, edgecolor="none", framealpha=0.85, **look)
    for text in legend.get_texts():
        text.set(parse_math=False, usetex=False)  # a user's name may hold a dollar sign
    return legend


def _draw_series(ax: Axes, series: Series) -> Any:
    colour, x, y = series.colour, series.x, series.y
    if series.shape == "band":
        assert series.low is not None
        assert series.high is not None
        return ax.fill_between(
            x, series.low, series.high, color=colour, alpha=0.17, linewidth=0, label=series.label
        )
    look: dict[str, Any] = {
        "color": colour,
        "label": series.label,
        "linewidth": 0.8 if series.faint or series.style is None else 1.5,
        "alpha": 0.45 if series.faint else 1,
        "linestyle": (0, series.dashes) if series.dashes else "-",
        "drawstyle": "steps-pre" if series.shape in ("steps", "area") else "default",
        "zorder": 2 if series.style is None or series.faint else 3,
    }
    if series.shape == "area":
        ax.fill_between(x, y, step="pre", color=colour, alpha=0.2, linewidth=0)
    elif series.shape == "mark":
        look |= {"marker": "o", "linestyle": "", "markerfacecolor": "white", "zorder": 4}
        look |= {"markersize": 5.5, "markeredgewidth": 1.4}
    elif series.shape in ("points", "dots"):
        look |= {"marker": _MARKERS[(series.style or 0) % len(_MARKERS)], "markersize": 3.5}
        look["linewidth"] = 1 if series.shape == "points" else 0
        if series.low is not None and series.high is not None:
            ax.vlines(x, series.low, series.high, color=colour, linewidth=0.7, alpha=0.6)
    (line,) = ax.plot(x, y, **look)
    line._rocsolid_series = series  # type: ignore[attr-defined]
    return line


def _set_axis(ax: Axes, side: str, axis: Axis) -> None:
    drawn = getattr(ax, f"{side}axis")
    if axis.scale == "probit":
        from scipy.special import ndtr, ndtri

        scale = (lambda share: ndtri(share.clip(1e-15, 1 - 1e-15))), ndtr
        getattr(ax, f"set_{side}scale")("function", functions=scale)
        drawn.set_major_formatter(
            FuncFormatter(lambda share, _: f"{100 * share:.8f}".rstrip("0").rstrip("."))
        )
        drawn.set_minor_locator(NullLocator())
    elif axis.scale == "log":
        getattr(ax, f"set_{side}scale")("log")
    if axis.ticks:
        drawn.set_ticks(axis.ticks)
    ax.set(**{f"{side}lim": axis.padded()})
    drawn.set_label_text(axis.title, parse_math=False, usetex=False)
