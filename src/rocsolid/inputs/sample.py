"""Rows that have passed every check, with all that is known about how they were sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocsolid.inputs.groups import Groups
from rocsolid.inputs.missing import either
from rocsolid.ranking.keys import Array
from rocsolid.ranking.rows import Rows


@dataclass(frozen=True, slots=True)
class Score:
    """One model's scores, with shape (classes, rows); a binary score has one class.

    Where `nearest` is set, `values` are ranks, and it holds the nearest float to each rank's score.
    """

    name: str
    lower: bool
    values: Array
    missing: Array | None = None
    nearest: Array | None = None


@dataclass(frozen=True, slots=True)
class Sample:
    """Checked rows. There is a curve for each score, class and group, numbered in that order.

    `positive` has shape (classes, rows). Multiplying `weight` by `unit` gives the user's weights.
    `omitted` counts the rows left out for all scores, and `weightless` those of weight zero.
    """

    scores: tuple[Score, ...]
    positive: Array
    pos_label: Any = None
    neg_label: Any = None
    classes: list[Any] | None = None
    class_of_row: Array | None = None
    weight: Array | None = None
    count: Array | None = None
    cluster: Array | None = None
    groups: Groups | None = None
    unit: float = 1.0
    omitted: int = 0
    weightless: int = 0

    @property
    def n_rows(self) -> int:
        return int(self.positive.shape[1])

    @property
    def n_classes(self) -> int:
        return len(self.positive)

    @property
    def n_groups(self) -> int:
        return 1 if self.groups is None else self.groups.size

    def take(self, keep: Array) -> "Sample":
        """Return these rows only. Groups keep their numbers."""

        def kept(values: Array | None) -> Any:
            return None if values is None else np.compress(keep, values, axis=-1)

        return replace(
            self,
            scores=tuple(
                replace(s, values=kept(s.values), missing=kept(s.missing)) for s in self.scores
            ),
            positive=kept(self.positive),
            class_of_row=kept(self.class_of_row),
            weight=kept(self.weight),
            count=kept(self.count),
            cluster=kept(self.cluster),
            groups=self.groups and replace(self.groups, of_row=kept(self.groups.of_row)),
        )

    def complete(self, scores: Sequence[Score]) -> "Sample":
        """Return the sample with just these scores, and just the rows that have all of them."""
        missing = either(*(score.missing for score in scores))
        sample = replace(self, scores=tuple(replace(score, missing=None) for score in scores))
        return sample if missing is None else sample.take(~missing)

    def for_each_class(self, per_row: Array) -> Array:
        """Repeat one value a row to match the cells of `rows()`."""
        return per_row if self.n_classes == 1 else np.tile(per_row, self.n_classes)

    def rows(self, score: Score) -> Rows:
        """Return one score's cells for the engine: every row once for each class."""
        segment = None
        if self.groups is not None and self.n_groups > 1:
            segment = self.groups.of_row
            if self.n_classes > 1:
                firsts = np.arange(self.n_classes, dtype=np.int32) * self.n_groups
                segment = (firsts[:, None] + segment).ravel()
        weight, count = (
            None if v is None else self.for_each_class(v) for v in (self.weight, self.count)
        )
        scores, positive = score.values.reshape(-1), self.positive.reshape(-1)
        n_segments = self.n_classes * self.n_groups
        return Rows(scores, positive, score.lower, weight, count, segment, n_segments)
