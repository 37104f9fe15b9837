"""The Python and shell commands that give what the page shows."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from rocsolid.measures.rates import Setting
from rocsolid.measures.rules import parse_rule
from rocsolid.web.datasets import Dataset

_MOST_SPELT_OUT = 200
_FLAGS = {
    "y_true": "--label",
    "y_score": "--score",
    "pos_label": "--positive",
    "lower": "--lower-score",
    "sample_weight": "--weight",
}


def commands(
    dataset: Dataset, arguments: Mapping[str, Any], rule: str, setting: Setting, *, compare: bool
) -> dict[str, str]:
    """`arguments` are those that `roc()` was given, without the ones left at their defaults."""
    costs = dict(item for item in asdict(setting).items() if item not in asdict(Setting()).items())
    return {
        "python": _python(dataset, arguments, rule, costs) + "\nprint(r.compare())" * compare,
        "shell": _shell(dataset, arguments, rule, costs, compare),
    }


def _is_spelt_out(dataset: Dataset) -> bool:
    return dataset.typed and dataset.table.estimated_rows <= _MOST_SPELT_OUT


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return f"float({str(value)!r})" if value in (float("inf"), float("-inf")) else repr(value)


def _python(
    dataset: Dataset, arguments: Mapping[str, Any], rule: str, costs: Mapping[str, float]
) -> str:
    given, lines = dict(arguments), ["import rocsolid as rs"]
    label, scores = given.pop("y_true"), given.pop("y_score")
    parts = [repr(label), repr(scores[0] if len(scores) == 1 else scores), f"data={dataset.name!r}"]
    if _is_spelt_out(dataset):
        frame = dataset.table.read(["score"], ["label"])
        lines += ["", *(f"{n}s = {_literal(frame[n].to_list())}" for n in ("label", "score"))]
        parts = ["labels", "scores"]
    elif reading := _reading(dataset):
        opening = ", ".join([repr(dataset.name), *(f"{k}={v!r}" for k, v in reading.items())])
        lines += ["from rocsolid.inputs.files import open_table", ""]
        parts[2] = f"data=open_table({opening})"
    else:
        lines.append("")
    parts += [f"{name}={value!r}" for name, value in given.items()]
    parsed = parse_rule(rule)
    at = [_literal(parsed.value if parsed.kind == "fixed" else parsed.text)]
    at += [f"{name}={value!r}" for name, value in costs.items()]
    lines += [f"r = rs.roc({', '.join(parts)})", "print(r)", f"print(r.at({', '.join(at)}))"]
    return "\n".join(lines)


def _reading(dataset: Dataset) -> dict[str, Any]:
    options = {"sheet": dataset.sheet, "header": dataset.header}
    return {name: value for name, value in options.items() if value is not None}


def _words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if name == "header":
            words.append("--header" if value else "--no-header")
        elif name == "nan_policy":
            words.append("--drop-missing")
        elif name == "lower" and value is True:
            words.append("--lower")
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [_FLAGS.get(name, f"--{name.replace('_', '-')}"), str(each)]
    return words


def _shell(
    dataset: Dataset,
    arguments: Mapping[str, Any],
    rule: str,
    costs: Mapping[str, float],
    compare: bool,
) -> str:
    pipe, file = "", f"./{dataset.name}" if dataset.name.startswith("-") else dataset.name
    if _is_spelt_out(dataset):
        rows = dataset.table.read(["score"], ["label"]).select("label", "score").write_csv()
        pipe, file = f"printf '%s\\n' {shlex.join(rows.splitlines())} |\n  ", "-"
    data = [file, *_words(_reading(dataset)), *_words(arguments)]
    lines = [pipe + shlex.join(["rocsolid", "report", *data, "--at", rule, *_words(costs)])]
    return "\n".join(lines + [shlex.join(["rocsolid", "compare", *data])] * compare)
