"""The options that several verbs share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

from click import Path as PathType
from click import argument, option

Verb = Callable[..., Any]
Keywords = dict[str, Any]

#: The command line's spelling of each option that the library's messages name.
FLAGS = {
    "y_true": "--label",
    "y_score": "--score",
    "pos_label": "--positive",
    "lower": "--lower-score",
    "lower=True": "--lower",
    "sample_weight": "--weight",
    'nan_policy="omit"': "--drop-missing",
    "header=True": "--header",
    "header=False": "--no-header",
    "confidence_level": "--confidence",
    "n_resamples": "--resamples",
    "rng": "--seed",
    "how": "--average",
    "thresholds": "--risk",
    "at()": "report --at",
} | {
    name: "--" + name.replace("_", "-")
    for name in (
        *("count", "cluster", "by", "classes", "sheet", "where", "memory", "method", "metric"),
        *("baseline", "margin", "between", "adjust", "cost_fp", "cost_fn", "prevalence", "bins"),
        *("auc", "n_pos", "n_neg", "alpha", "power", "negatives_per_positive", "kind", "port"),
        *("band", "log_fpr", "mean", "at", "dpi"),
    )
}


FILE = PathType(dir_okay=False, readable=False, path_type=Path)


@dataclass(frozen=True, slots=True)
class Data:
    """Which rows and columns to analyse."""

    files: Sequence[str]
    label: Sequence[str]
    score: Sequence[str]
    positive: str | None
    lower: bool
    lower_score: Sequence[str]
    weight: str | None
    count: str | None
    cluster: str | None
    by: Sequence[str]
    classes: Sequence[str]
    drop_missing: bool
    where: str | None
    sheet: str | None
    header: bool | None
    memory: str | None


def _group(name: str, build: Verb, keys: Sequence[str], *options: Verb) -> Callable[[Verb], Verb]:
    """Return a decorator that adds some options, and hands their values over as one argument."""

    def decorate(verb: Verb) -> Verb:
        @wraps(verb)
        def grouped(**values: Any) -> Any:
            group = build(**{key: values.pop(key) for key in keys})
            return verb(**values, **{name: group})

        decorated: Verb = grouped
        for add in reversed(options):
            decorated = add(decorated)
        return decorated

    return decorate


def _given(**values: Any) -> Keywords:
    return {name: value for name, value in values.items() if value is not None}


def _column(*flags: str, help: str, multiple: bool = False) -> Verb:
    return option(*flags, metavar="COLUMN", multiple=multiple, help=help)


data_options = _group(
    "data",
    Data,
    [field.name for field in fields(Data)],
    argument("files", metavar="FILE...", nargs=-1, required=True),
    _column("-y", "--label", multiple=True, help="The true class: a name or a position from 1."),
    _column("-s", "--score", multiple=True, help="A score. Repeat it, or use * as in 'prob_*'."),
    option("--positive", metavar="LABEL", help="The positive class."),
    option("--lower", is_flag=True, help="Lower scores mean positive."),
    _column("--lower-score", multiple=True, help="Lower means positive for this score alone."),
    _column("--weight", help="Sampling weights."),
    _column("--count", help="How often each row occurs."),
    _column("--cluster", help="An id shared by rows that are not independent."),
    _column("--by", multiple=True, help="Groups, months or folds. Repeat it to cross them."),
    option("--classes", metavar="A,B,...", multiple=True, help="The class of each score column."),
    option("--drop-missing", is_flag=True, help="Leave out rows with a missing value."),
    option("--where", metavar="SQL", help="Keep the rows that meet this, as in 'age >= 50'."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    option("--memory", metavar="SIZE", help="The memory to stay within, as in 2GB."),
)

interval_options = _group(
    "intervals",
    _given,
    ["method", "confidence_level", "n_resamples", "rng"],
    option(
        "--method",
        metavar="NAME",
        help="The interval: wald, logit, newcombe, hanley-mcneil, bootstrap, bca or none.",
    ),
    option("--confidence", "confidence_level", default=0.95, metavar="LEVEL", help="Of intervals."),
    option("--resamples", "n_resamples", default=2000, metavar="N", help="The bootstrap's size."),
    option("--seed", "rng", default=0, metavar="N", help="The bootstrap's seed."),
)

cost_options = _group(
    "costs",
    _given,
    ["cost_fp", "cost_fn", "prevalence"],
    option("--cost-fp", type=float, metavar="COST", help="Of a false positive: 1 unless given."),
    option("--cost-fn", type=float, metavar="COST", help="Of a false negative: 1 unless given."),
    option(
        "--prevalence",
        type=float,
        metavar="SHARE",
        help="The share of positives where the threshold will be used.",
    ),
)

json_option = option("--json", is_flag=True, help="Print one JSON object, at full precision.")
table_option = option(
    "-o", "--output", type=FILE, help="Write the table: .csv, .tsv, .json or .parquet."
)
