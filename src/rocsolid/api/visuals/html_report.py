"""Gather what the HTML report holds."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from rocsolid import __version__
from rocsolid.api.threshold import Threshold
from rocsolid.api.visuals.lines import Line, thinned_lines
from rocsolid.api.visuals.page_view import Json, View, point_rows
from rocsolid.atomic import replacing
from rocsolid.errors import InputError, counted, listed, shown
from rocsolid.inference.results import Options
from rocsolid.measures.rates import Setting
from rocsolid.measures.thinning import Columns
from rocsolid.present import display
from rocsolid.present.methods import methods_paragraph
from rocsolid.present.pages import report_html
from rocsolid.present.text import printable
from rocsolid.ranking.blocks import NEG, POS
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

MOST_THRESHOLDS = 2000
_PARTS = "text", "marks"
_OTHER_RULES = "youden", "f1", "tpr>=0.9", "specificity>=0.9"


def write_report(
    analysis: "Analysis",
    path: str | os.PathLike[str],
    metrics: Sequence[str],
    at: Any,
    setting: Setting,
    options: Options,
    title: str | None,
) -> None:
    if options.rng is None or isinstance(options.rng, np.random.Generator):
        options = replace(options, rng=options.seed)  # a number that the report can state
    html = report_of(View(analysis, options, metrics, setting), at, setting, title)
    with replacing(path) as draft:
        draft.write_bytes(html.encode())


def report_of(view: View, at: Any, setting: Setting, title: str | None = None) -> str:
    analysis, options = view.analysis, view.options
    rates = analysis.at(at, **asdict(setting), **asdict(options))
    overview = view.overview()
    drawing = view.drawing(overview["first"])
    for own in drawing["curves"]:
        room = MOST_THRESHOLDS // len(drawing["curves"])
        own |= _slider(view, view.line(own["index"]), at, setting, room)
    names = [curve["name"] for curve in overview["curves"]]
    rule = at.rule if isinstance(at, Threshold) else str(at)
    if view.n_lines > 1:
        overview["tables"].append(display.rates_table(rates, names, rule, options.confidence_level))
    study = analysis._study
    methods = methods_paragraph(
        view.summary,
        rates,
        level=options.confidence_level,
        n_resamples=options.n_resamples,
        rule=rule,
        locked=isinstance(at, Threshold),
        setting=setting,
        lower=[curves.name for curves in study.curves if curves.lower],
        design={
            "weights": not view.line(0).ranking.whole,
            "counts": study.has_counts,
            "clusters": study.curves[0].clustered,
            "classes": study.classes is not None,
            "groups": bool(study.groups),
            "comparison": any(
                t["title"] == "Paired comparison" and t["rows"] for t in overview["tables"]
            ),
        },
    )
    data = {"overview": overview, "drawing": drawing}
    plain = display.plain_summary(overview)
    return report_html(title or "ROC analysis", _about(view), _record(view), methods, plain, data)


def _slider(view: View, line: Line, at: Any, setting: Setting, room: int) -> Json:
    """Return at most `room` real thresholds, evenly along the curve, with those of some rules."""
    choices: dict[str, Json] = {}
    quick = Options(confidence_level=view.options.confidence_level)
    for rule, options in ((at, view.options), *((rule, quick) for rule in _OTHER_RULES)):
        with suppress(InputError):  # one of several curves may not meet the rule
            choice = view.choice(line, rule, setting, options)
            choices.setdefault(choice["rule"], choice)
    if line.n_points <= room:
        points = line.points(0, room)
    else:
        (spread,) = thinned_lines([line], Columns("length", room))
        even = np.linspace(0, spread.size - 1, room - len(choices)).round().astype(int)
        picked = (line.points(choice["row"], choice["row"] + 1) for choice in choices.values())
        points = np.concatenate([spread[even], *picked])
        points = points[np.unique(points["row"], return_index=True)[1]]
    rows = point_rows(line, points, setting)
    # Naming the figures once, and not in each point, halves their size.
    return {
        "names": {part: list(rows[0][part]) for part in _PARTS},
        "points": [[row["row"], *(list(row[part].values()) for part in _PARTS)] for row in rows],
        "choices": list(choices.values()),
    }


def _about(view: View) -> list[tuple[str, str]]:
    """Say what was analysed. A file is named without its folder, which is not for handing over."""
    study, source, facts = view.analysis._study, view.analysis._source, []
    if source is not None:
        described = source.describe()
        files = cast("list[dict[str, Any]]", described["files"])
        name = PurePath(files[0]["name"]).name
        name += f", sheet {files[0]['sheet']}" if "sheet" in files[0] else ""
        facts.append(("Input", name + f" and {len(files) - 1:,} more" * (len(files) > 1)))
        facts += [("Filter", str(described["where"]))] * bool(described["where"])
    totals = [c.counts()[:, : study.n_groups].sum(axis=1) for c in study.curves]
    counts = max(totals, key=sum)
    rows = counted(counts.sum(), "row")
    if study.classes is None:
        rows += (
            f": {int(counts[POS]):,} positive ({shown(study.pos_label)}), "
            f"{int(counts[NEG]):,} negative ({shown(study.neg_label)})"
        )
    else:
        rows += f" in the classes {listed(study.classes)}"
    rows += f"; {study.omitted:,} omitted" * bool(study.omitted)
    names = [curves.name for curves in study.curves]
    facts += [("Rows", rows), ("Score" + "s" * (len(names) > 1), listed(names, 12))]
    facts += [("Groups", listed(study.groups))] * bool(study.groups)
    return [(name, printable(value)) for name, value in facts]


def _record(view: View) -> list[tuple[str, str]]:
    made = [("Version", f"rocsolid {__version__}"), ("Seed", str(view.options.rng))]
    return [_digest(view.analysis), *made]


def _digest(analysis: "Analysis") -> tuple[str, str]:
    """Fingerprint the files, or the rows if there are no files or those have changed since."""
    with suppress(OSError):
        if analysis._source is not None and all(
            (then.st_size, then.st_mtime_ns) == ((now := path.stat()).st_size, now.st_mtime_ns)
            for path, then in analysis._files_as_read.items()
        ):
            return "SHA-256 of the input", analysis._source.sha256()
    if (sample := analysis._study.sample) is None:
        return "SHA-256", "None: the rows were not read on this machine, or their file has changed."
    arrays: list[Array | None] = [sample.positive, *(score.values for score in sample.scores)]
    arrays += [sample.weight, sample.count, sample.cluster]
    arrays += [sample.groups.of_row] if sample.groups else []
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return "SHA-256 of the rows analysed", digest.hexdigest()
