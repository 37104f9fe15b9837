"""Read arguments by scikit-learn's rules, which differ from those of `roc()`.

Labels are compared exactly, rows pair up by position, and infinite scores are refused.
"""

import sys
import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rocsolid.errors import InputError, listed, shown
from rocsolid.inputs import numbers
from rocsolid.inputs.arguments import Columns, Request
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import Column, as_column, library_of
from rocsolid.inputs.groups import dense_codes
from rocsolid.inputs.labels import find_two
from rocsolid.inputs.missing import missing_rows
from rocsolid.inputs.quick import small_arrays
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import chunks, parallel_map

_COMPLETE = "Remove those rows, or fill in their values."


def warn_undefined(message: str, depth: int = 1) -> None:
    """Warn in scikit-learn's own category where it is loaded, so that users' filters still match.

    `depth` counts the frames of this package between here and the user's call.
    """
    category = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", UserWarning)
    warnings.warn(message, category, stacklevel=depth + 2)


def check_option(value: Any, name: str, choices: tuple[str | None, ...]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise InputError(f"{name} is {shown(value)}. Use one of {listed(choices)}.")


def check_flag(value: Any, name: str) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {shown(value)}. Pass True or False.")


def check_label(pos_label: Any) -> None:
    if not isinstance(pos_label, str | Real | np.bool_):
        raise InputError(f"pos_label is {shown(pos_label)}. Pass one label: a number or text.")


def small_rows(y_true: Any, y_score: Any, weight: Any) -> tuple[Array, Array, Array | None] | None:
    """Return short arrays of numbers with finite scores, for kernels that check the rest."""
    if not (type(y_true) is np.ndarray is type(y_score) and weight is None):
        y_true, y_score, weight = map(_without_index, (y_true, y_score, weight))
    small = small_arrays(y_true, y_score, weight)
    return small if small and np.count_nonzero(np.isfinite(small[1])) == small[1].size else None


def _without_index(data: Any) -> Any:
    plain = library_of(data) == "pandas" and isinstance(getattr(data, "dtype", None), np.dtype)
    return data.to_numpy() if plain else data


@dataclass(frozen=True, slots=True)
class Truth:
    """Labels as positions in `classes`, which are sorted. A matrix has a column for each label."""

    codes: Array
    classes: list[Any]

    @property
    def is_binary(self) -> bool:
        return self.codes.ndim == 1 and len(self.classes) <= 2

    def equals(self, label: Any) -> Array:
        if label not in self.classes:
            return np.zeros(self.codes.shape, bool)
        code = self.classes.index(label)
        marks: Array = self.codes if code and self.codes.dtype == bool else self.codes == code
        return marks

    def check_conventional(self) -> None:
        """Refuse labels among which 1 is not plainly the positive one."""
        if not (set(self.classes) <= {0, 1} or set(self.classes) <= {-1, 1}):
            raise InputError(
                f"y_true has the labels {listed(self.classes)}, so the positive class is not "
                "obvious. Use 0 and 1, or -1 and 1"
                + (", or name it with pos_label." if self.codes.ndim == 1 else ".")
            )


def read_truth(y_true: Any) -> Truth:
    column = as_column(y_true, "y_true")
    if column.values.size == 0:
        raise InputError("y_true has no rows. Pass a label and a score for each row.")
    missing_rows(column, omit=False, fix=_COMPLETE)
    values = column.values
    if two := find_two(values.ravel()):
        codes, distinct = ~two[0], two[1]
    else:
        _check_whole(values[:1000].ravel().tolist())  # before scores are taken for many classes
        codes, distinct = _numbered(values.ravel())
    names = [column.value(value) for value in distinct]
    _check_whole(names)
    n_text = sum(isinstance(name, str) for name in names)
    untyped = getattr(y_true, "dtype", None) == np.dtype(object)
    if n_text < len(names) and (untyped or not all(isinstance(name, Real) for name in names)):
        raise InputError(
            f"y_true holds objects such as {listed(names, 3)}, which are neither an array of "
            "numbers nor all text. Convert it, as with .astype(int) or .astype(str)."
        )
    if values.ndim == 2 and (len(names) > 2 or n_text):
        raise InputError(
            f"y_true is a matrix with the values {listed(names)}. Pass one label for each row, or "
            "a matrix of 0 and 1."
        )
    order = sorted(range(len(names)), key=names.__getitem__)
    if order != sorted(order):
        codes = ~codes if codes.dtype == bool else np.argsort(order).astype(np.int32)[codes]
    return Truth(codes.reshape(values.shape), [names[i] for i in order])


def _numbered(values: Array) -> tuple[Array, list[Any]]:
    if values.dtype.kind in "iu" and int(values.max()) - int(values.min()) < values.size:
        codes, distinct = dense_codes(values)
    else:
        distinct = np.unique(values)
        codes = np.searchsorted(distinct, values)
    return codes, list(distinct)


def _check_whole(labels: list[Any]) -> None:
    if fractions := [x for x in labels if isinstance(x, float) and not x.is_integer()]:
        raise InputError(
            f"y_true is continuous, with values such as {listed(fractions, 3)}. Pass class labels "
            "first, then the scores."
        )


def read_numbers(data: Any, name: str) -> Column:
    """Return finite numbers."""
    column = numbers.numeric(as_column(data, name))
    values = column.values
    if values.dtype == object:
        finite = all(abs(value) < np.inf for value in values.flat)
    else:
        parts = chunks(slice(0, len(values))) if values.dtype.kind == "f" else []
        finite = all(parallel_map(lambda rows: np.isfinite(values[rows]).all(), parts))
    if not finite or column.missing is not None:
        missing_rows(column, omit=False, fix=_COMPLETE)
        row = np.argwhere(np.abs(values) == np.inf)[0, 0]
        hint = " Use finite values, or rocsolid.roc(), which ranks infinities."
        raise InputError(f"{name} is infinite at row {row}.{hint if name == 'y_score' else ''}")
    return column


def read_weight(sample_weight: Any) -> Column | None:
    return None if sample_weight is None else read_numbers(sample_weight, "sample_weight")


def sample_of(labels: Array, scores: Column, weight: Column | None) -> Sample:
    """Check that the arguments fit together. `labels` marks the positives, or numbers classes."""
    if labels.dtype == bool and labels.ndim < scores.values.ndim:
        raise InputError(
            f"y_score has shape {scores.values.shape}, but one score is needed for each row. From "
            "predict_proba, pass the positive class's column: y_score[:, 1]."
        )
    columns = Columns(Column(labels, "y_true"), {"score": scores}, weight)
    sample = checked(columns, Request(None, None), own=False, both=False)
    if sample.n_rows == 0:
        raise InputError("sample_weight is zero in every row. Give some rows a weight above zero.")
    return sample
