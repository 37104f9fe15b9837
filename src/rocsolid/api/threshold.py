"""A chosen threshold: apply it, save it, and load it again."""

import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rocsolid.atomic import replacing
from rocsolid.errors import InputError, shown
from rocsolid.inputs.columns import as_column
from rocsolid.inputs.missing import missing_rows
from rocsolid.inputs.numbers import numeric, rankable
from rocsolid.measures.cutoffs import is_called
from rocsolid.ranking.keys import Array

FORMAT = 1
_KIND = "rocsolid threshold"
_MOST_BYTES = 256 << 20
_INFINITIES = {"inf": math.inf, "-inf": -math.inf}


class _Figures(Mapping[str, Any]):
    """A mapping that cannot be changed, and can be pickled."""

    def __init__(self, figures: Mapping[str, Any]) -> None:
        self._figures = dict(figures)

    def __getitem__(self, name: str) -> Any:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return repr(self._figures)


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """A threshold, with how it was chosen and how it did at the time.

    Attributes
    ----------
    value : int, float or None
        A row is called positive when its score is at least this, or at most this with `lower`.
        None calls no row positive.
    ties : tuple
        Every equally good value, strictest first. `value` is the first.
    rates : mapping
        The confusion matrix, every rate and `prevalence` as sampled on the rows that chose it.
    quartiles : tuple
        Those rows' score quartiles, ascending.
    """

    value: float | None
    lower: bool
    rule: str
    ties: tuple[float | None, ...]
    pos_label: Any = None
    score: str = "score"
    cost_fp: float = 1
    cost_fn: float = 1
    prevalence: float | None = None
    rates: Mapping[str, float | None] = field(default_factory=dict, repr=False, hash=False)
    quartiles: tuple[float, ...] = field(default=(), repr=False)
    note: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "rates", _Figures(self.rates))

    def predict(self, scores: Any) -> Array:
        """Return a boolean array that marks the scores called positive."""
        column = numeric(as_column(scores, "scores"))
        if column.values.ndim != 1:
            raise InputError(
                f"scores has shape {column.values.shape}. Pass the positive class's column alone."
            )
        missing_rows(column, omit=False, fix="Fill them in, or leave those rows out.")
        column, nearest = rankable(column)
        if nearest is not None:
            raise InputError(TOO_PRECISE)
        return is_called(column.values, self.value, self.lower)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the threshold as JSON, replacing `path` only once the whole file is written."""
        fields = {name: _to_json(getattr(self, name)) for name in _CHECKS}
        fields["pos_label"] = self.pos_label if _is_label(self.pos_label) else str(self.pos_label)
        text = json.dumps({"kind": _KIND, "format": FORMAT, **fields}, indent=2, allow_nan=False)
        with replacing(path) as draft:
            draft.write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Threshold":
        """Read a file that `save` wrote."""
        name = shown(os.fspath(path), 200)
        again = "Choose the threshold again and save it."
        try:
            with Path(path).expanduser().open("rb") as file:
                saved = json.loads(file.read(_MOST_BYTES))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is damaged: it is not JSON ({error}). {again}") from error
        version = saved.get("format") if isinstance(saved, dict) else None
        if type(version) is int and version > FORMAT:
            raise InputError(
                f"{name} has format {version}, which is newer than this rocsolid reads "
                f"({FORMAT}). Upgrade rocsolid."
            )
        if type(version) is not int or version != FORMAT or saved.get("kind") != _KIND:
            raise InputError(f"{name} is not a saved threshold. Pass a file that rocsolid saved.")
        for key, is_sound in _CHECKS.items():
            if key not in saved or not is_sound(saved[key]):
                raise InputError(f"{name} is damaged: {key!r} is missing or wrong. {again}")
        numbers = {key: _from_json(saved[key]) for key in ("value", "ties", "rates", "quartiles")}
        return cls(**({key: saved[key] for key in _CHECKS} | numbers))


TOO_PRECISE = (
    "These scores differ by less than 64-bit numbers can show, so no threshold separates them "
    "exactly. Convert them to float64 or int64 first."
)


def _to_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_to_json(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return tuple(map(_from_json, value))
    return _INFINITIES[value] if isinstance(value, str) else value


def _is_figure(value: Any) -> bool:
    if type(value) in (int, float):
        return bool(abs(value) < 2**1024)
    return value is None or value in ("inf", "-inf")


def _is_label(value: Any) -> bool:
    return (
        value is None
        or isinstance(value, str | int)
        or (type(value) is float and math.isfinite(value))
    )


def _is_positive(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value <= 1e30


_CHECKS: dict[str, Callable[[Any], bool]] = {
    "value": _is_figure,
    "lower": lambda value: isinstance(value, bool),
    "rule": lambda value: isinstance(value, str),
    "ties": lambda value: isinstance(value, list) and all(map(_is_figure, value)),
    "pos_label": _is_label,
    "score": lambda value: isinstance(value, str),
    "cost_fp": _is_positive,
    "cost_fn": _is_positive,
    "prevalence": lambda value: value is None or (_is_positive(value) and value < 1),
    "rates": lambda value: isinstance(value, dict) and all(map(_is_figure, value.values())),
    "quartiles": lambda value: (
        isinstance(value, list) and len(value) in (0, 3) and all(map(_is_figure, value))
    ),
    "note": lambda value: value is None or isinstance(value, str),
}
