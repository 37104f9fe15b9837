"""The steps that every engine takes: sort batches, agree on a plan, shuffle, and merge."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.engines.batches import Sorter, Survey
from rocsolid.engines.census import Census
from rocsolid.engines.plan import Listing, Plan
from rocsolid.engines.sliced import CHANGED, SlicedCurves, SlicedRanking, Slices, rows_needed
from rocsolid.errors import InputError, option
from rocsolid.inference.curves import Study
from rocsolid.inputs.arguments import Request, from_frame, names_in
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import by_position
from rocsolid.inputs.missing import omits
from rocsolid.ranking.blocks import Ranking, StoredRanking
from rocsolid.ranking.keys import coding_of

# What a task needs for each row at worst, with room for what the allocator holds back.
_BYTES_PER_ROW, _BYTES_PER_WEIGHTED_ROW = 128, 256
_LEAST_ROWS_AT_ONCE = 2000  # the parts of the shuffle grow in number as the square of 1 / this
_MOST_ROWS_AT_ONCE = 16_000_000  # a run or a slice must stay under Arrow's 2 GB for one cell
_HEAD_ROWS = 1000


class Engine(ABC):
    """Holds runs and slices, and runs tasks on them. `request` spells names as the data does."""

    request: Request

    @property
    @abstractmethod
    def apart(self) -> str:
        """Ends a refusal: why the rows are not all at hand, and what to do about it."""

    @abstractmethod
    def head(self, rows: int) -> Any:
        """Return a frame of at most this many rows from the start."""

    @abstractmethod
    def sort(self, sorter: Sorter) -> list[Survey]:
        """Give every non-empty batch to `sorter`, keep the runs, and return the surveys."""

    @abstractmethod
    def shuffle(self, plan: Plan) -> tuple[Slices, list[Listing]]:
        """Cut one score's runs, keep the merged slices, and list them."""

    @abstractmethod
    def release(self, *, failed: bool) -> None:
        """Let go of the runs and, after a failure, of the slices."""

    def locate(self, row: int) -> str:
        return by_position(row)


def sliced_study(engine: Engine, task_bytes: int) -> Study:
    """Rank an engine's rows, with about `task_bytes` of memory for each task."""
    _check_arguments(engine)
    plain = engine.request.sample_weight is None and engine.request.count is None
    affordable = task_bytes // (_BYTES_PER_ROW if plain else _BYTES_PER_WEIGHTED_ROW)
    rows_at_once = min(max(affordable, _LEAST_ROWS_AT_ONCE), _MOST_ROWS_AT_ONCE)
    sorter = Sorter(_with_classes_settled(engine), rows_at_once)
    failed = True
    try:
        if not (surveys := engine.sort(sorter)):
            checked(from_frame(sorter.request, engine.head(0), by_position), sorter.request)
        census = Census(sorter, surveys, engine.locate)
        curves = [_curves(engine, census, score) for score in range(len(census.sample.scores))]
        failed = False
    finally:
        engine.release(failed=failed)
    sample = census.sample
    return Study(
        curves,
        sample.pos_label,
        sample.neg_label,
        sample.classes,
        {} if sample.groups is None else sample.groups.keys,
        sum(survey.omitted for survey in surveys),
        sum(survey.weightless for survey in surveys),
        has_counts=sample.count is not None,
    )


def _curves(engine: Engine, census: Census, index: int) -> SlicedCurves:
    score, counts, plan = census.sample.scores[index], census.counts(index), census.plan(index)
    ranking: Ranking
    if plan is None:
        ranking = StoredRanking(coding_of(score.values.dtype, score.lower), census.n_segments, [])
    else:
        ranking = SlicedRanking(*engine.shuffle(plan), plan, census.n_segments)
    if ranking.whole and not np.array_equal(ranking.totals, counts):
        raise InputError(CHANGED)
    lacking = sum(survey.lacking[index] for survey in census.surveys)
    return SlicedCurves(score.name, ranking, counts, census.sample.unit, lacking, engine.apart)


def _check_arguments(engine: Engine) -> None:
    request = engine.request
    omits(request.nan_policy)
    if request.cluster is not None:
        raise rows_needed(f"The variance with {option('cluster')}", engine.apart)
    for name in ("y_true", "y_score", "sample_weight", "count", "by"):
        argument = getattr(request, name)
        if argument is None and not name.startswith("y_"):
            continue
        parts = list(argument.values()) if isinstance(argument, Mapping) else [argument]
        if not parts or not all(names_in(part) for part in parts):
            raise InputError(
                f"{name} is a {type(argument).__name__}, but data that is ranked in slices takes "
                "only the names of its columns. Make it a column, if it is not one, and name that."
            )


def _with_classes_settled(engine: Engine) -> Request:
    """Decide once whether several columns are several scores or the classes of one."""
    request = engine.request
    if request.classes is not None or len(names_in(request.y_score)) == 1:
        return request
    head = engine.head(_HEAD_ROWS)
    classes = from_frame(request, head, engine.locate).classes if len(head) else None
    if classes is not None or isinstance(request.y_score, Mapping):
        return replace(request, classes=classes)
    return replace(request, y_score={name: name for name in request.y_score})
