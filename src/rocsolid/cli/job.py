"""From the shared options to an analysis, with a record of what was taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rocsolid.cli.options import Data
from rocsolid.cli.output import check_output
from rocsolid.cli.progress import progress
from rocsolid.errors import InputError, counted, listed, shown
from rocsolid.inputs.names import folded

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis
    from rocsolid.api.threshold import Threshold
    from rocsolid.inputs.files import FileTable


@dataclass(frozen=True)
class Job:
    """An analysis, with the table and the library's arguments that it was made from."""

    table: "FileTable"
    arguments: dict[str, Any]
    analysis: "Analysis"

    @property
    def scores(self) -> list[str]:
        return list(self.arguments["y_score"])

    @property
    def is_weighted(self) -> bool:
        return self.arguments["sample_weight"] is not None

    @cached_property
    def notes(self) -> list[str]:
        return self.analysis.notes

    @cached_property
    def counts(self) -> dict[str, tuple[int, int]]:
        """The positive and the negative rows of each score, over all groups."""
        sizes = self.analysis.summary("prevalence", method="none")
        if self.analysis.pos_label is None:
            sizes = sizes.filter(sizes["class"] == sizes["class"][0])
        return {
            str(score): (int(rows["n_pos"].sum()), int(rows["n_neg"].sum()))
            for (score,), rows in sizes.partition_by("score", as_dict=True).items()
        }

    def described(self) -> dict[str, Any]:
        """Return the JSON report's `input`."""
        given, analysis = self.arguments, self.analysis
        n_pos, n_neg = max(self.counts.values(), key=sum)
        is_binary = analysis.pos_label is not None
        return self.table.describe() | {
            "label": given["y_true"],
            "scores": self.scores,
            "positive": analysis.pos_label,
            "negative": analysis.neg_label,
            "lower": given["lower"],
            "weight": given["sample_weight"],
            **{name: given[name] for name in ("count", "cluster", "by", "classes")},
            "rows": n_pos + n_neg,
            "n_pos": n_pos if is_binary else None,
            "n_neg": n_neg if is_binary else None,
        }

    def facts(self) -> list[tuple[str, str]]:
        """Say in words what was read and taken."""
        found = self.described()
        first, *others = found["files"]
        file = first["name"] + (f", sheet {first['sheet']}" if "sheet" in first else "")
        file += f" and {counted(len(others), 'more file')}" if others else ""
        label = _names(found["label"])
        if found["positive"] is not None:
            label += (
                f": {found['n_pos']:,} positive ({shown(found['positive'])}), "
                f"{found['n_neg']:,} negative ({shown(found['negative'])})"
            )
        lower = found["lower"]
        direction = f"{'lower' if lower is True else 'higher'} means positive"
        direction += f", but lower for {_names(lower)}" if isinstance(lower, list) else ""
        if found["positive"] is None:
            direction = f"one for each class; {direction}"
        roles = "weight", "count", "cluster", "by", "where"
        return [
            ("File", f"{file}: {counted(found['rows'], 'row')}"),
            ("Label", label),
            ("Score" + "s" * (len(self.scores) > 1), f"{_names(self.scores)} ({direction})"),
            *((role.capitalize(), _names(found[role])) for role in roles if found[role]),
        ]


def _names(names: str | Sequence[str]) -> str:
    if isinstance(names, str):
        return names
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")


def start(
    data: Data,
    outputs: Sequence[Path | None] = (),
    locked: "tuple[Threshold, Path] | None" = None,
) -> Job:
    """Read and check the data. A `locked` threshold's file supplies options that are not given."""
    from rocsolid.inputs.files import open_table

    progress.step(f"Reading {_names(data.files)}")
    table = open_table(list(data.files), sheet=data.sheet, where=data.where, header=data.header)
    for output in filter(None, outputs):
        check_output(output, [*table.paths, *([locked[1]] if locked else [])])
    arguments = _arguments(data, table, locked and locked[0])

    from rocsolid.api.roc import roc
    from rocsolid.ranking.compiled import compile_listeners

    compile_listeners[:] = [progress.explain_compiling]
    job = Job(table, arguments, roc(data=table, **arguments))
    progress.step("Ranking the scores")
    job.notes  # noqa: B018 (asking for these first spares a second sort)
    progress.step("Working out the results")
    return job


def _arguments(data: Data, table: "FileTable", locked: "Threshold | None") -> dict[str, Any]:
    from rocsolid.inputs.files import choose_columns

    labels, scores, by, lower_scores = (
        _columns(table, names) for names in (data.label, data.score, data.by, data.lower_score)
    )
    weight, count, cluster = (
        None if name is None else table.resolve(name)
        for name in (data.weight, data.count, data.cluster)
    )
    if locked and not scores:
        scores = [name for name in table.columns if folded(name) == folded(locked.score)][:1]
    reserved = [*by, *labels[1:], *filter(None, (weight, count, cluster))]
    choice = choose_columns(table, labels[0] if labels else None, scores, reserved)
    if strays := [name for name in lower_scores if name not in choice.scores]:
        raise InputError(f"--lower-score names {listed(strays)}. Pass it with --score as well.")
    classes = list(data.classes)
    if len(classes) == 1:
        classes = [name.strip() for name in classes[0].split(",")]
    positive = locked.pos_label if locked and data.positive is None else data.positive
    return {
        "y_true": labels if len(labels) > 1 else choice.label,
        "y_score": list(choice.scores),
        "pos_label": positive,
        "lower": data.lower or lower_scores or bool(locked and locked.lower),
        "sample_weight": weight,
        "count": count,
        "cluster": cluster,
        "by": by or None,
        "classes": classes or choice.classes,
        "nan_policy": "omit" if data.drop_missing else "raise",
        **({} if data.memory is None else {"memory": data.memory}),
    }


def _columns(table: "FileTable", wanted: Sequence[str]) -> list[str]:
    """Resolve names, positions and patterns with a *."""
    columns: list[str] = []
    for name in wanted:
        is_pattern = "*" in name and name not in table.columns
        matches = [c for c in table.columns if is_pattern and fnmatchcase(folded(c), folded(name))]
        columns += matches or [table.resolve(name)]
    return list(dict.fromkeys(columns))


def read_rule(text: str) -> "tuple[Threshold, Path] | None":
    """Load the saved threshold that `text` names, or check that it is a rule and return None."""
    from rocsolid.api.threshold import Threshold
    from rocsolid.measures.rules import parse_rule

    try:
        parse_rule(text)
    except InputError:
        if not (text.lower().endswith(".json") or Path(text).exists()):
            raise
        return Threshold.load(text), Path(text).expanduser()
    return None
