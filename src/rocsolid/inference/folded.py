"""Rows with the same score and class folded into one cell, and the curves of such cells."""

from dataclasses import dataclass, replace

import numpy as np
from numpy import uint64 as u64

from rocsolid.errors import InputError
from rocsolid.inference.curves import Curves, RowCurves, RowsLostError, row_counts
from rocsolid.inference.pooling import check_average
from rocsolid.inputs.batches import Batch, common_dtype
from rocsolid.inputs.columns import Column
from rocsolid.inputs.numbers import rankable
from rocsolid.inputs.sample import Sample, Score
from rocsolid.measures.metrics import Metric
from rocsolid.ranking.blocks import POS, Blocks, Detail, Ranking, StoredRanking, all_blocks
from rocsolid.ranking.keys import Array, coding_of
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import FoldedRows, Rows

#: Up to this many classes, cells keep their rows' own class, which squares their number.
MOST_PAIRED_CLASSES = 16
_PROBED_COLUMNS = 4


@dataclass(frozen=True, slots=True)
class Cells:
    """Scores that each stand for some rows: `rows.mass` is their weight, in `unit`s.

    `counts` has each curve's negative and positive rows. A segment is a curve or, if there are
    more segments than curves, a curve's rows of one class. `one_class_a_row` tells multiclass
    from multilabel.
    """

    rows: Rows
    counts: Array
    unit: float
    one_class_a_row: bool

    @classmethod
    def of(cls, sample: Sample) -> "Cells":
        """Return one cell for each row and class."""
        rows = sample.rows(sample.scores[0])
        counts, n, own = row_counts(rows), sample.n_classes, sample.class_of_row
        if own is not None and n <= MOST_PAIRED_CLASSES:
            segment = rows.segment_of(slice(None)) * np.int32(n) + sample.for_each_class(own)
            rows = replace(rows, segment=segment, n_segments=n * n)
        return cls(rows, counts, sample.unit, own is not None)

    @property
    def weighted(self) -> bool:
        return self.rows.weight is not None

    @property
    def nbytes(self) -> int:
        rows = self.rows
        arrays = rows.scores, rows.positive, rows.weight, rows.count, rows.segment
        return sum(array.nbytes for array in arrays if array is not None)

    def joined(self, other: "Cells") -> "Cells":
        """Return both sets of cells, in the larger unit and a dtype that keeps every score."""
        both, unit = (self, other), max(self.unit, other.unit)
        dtype = common_dtype(self.rows.scores, other.rows.scores)
        mass = np.concatenate([_mass(c.rows) * (c.unit / unit) for c in both])
        weight = segment = None
        if self.weighted or other.weighted:
            weight = np.concatenate([_weight(c.rows) * (c.unit / unit) for c in both])
        if self.rows.n_segments > 1:
            segment = np.concatenate([c.rows.segment_of(slice(None)) for c in both])
        scores = np.concatenate([c.rows.scores.astype(dtype, copy=False) for c in both])
        positive = np.concatenate([c.rows.positive for c in both])
        joined = replace(self, counts=self.counts + other.counts, unit=unit)
        return joined._with(scores, positive, segment, mass, weight)

    def folded(self) -> "Cells":
        """Add up the cells that share a segment, a score and a class."""
        blocks = self.blocks()
        mass = np.stack([blocks.neg, blocks.pos], axis=1).ravel()
        cell = np.flatnonzero(mass)
        weight = segment = None
        if self.weighted:
            weight = np.stack([blocks.neg_sq, blocks.pos_sq], axis=1).ravel()[cell] / mass[cell]
        if self.rows.n_segments > 1:
            segment = np.repeat(blocks.segment.astype(np.int32), np.diff(blocks.edges))[cell >> 1]
        scores = self.rows.coding.scores(blocks.key[cell >> 1])
        return self._with(scores, cell & 1 == POS, segment, mass[cell], weight)

    def blocks(self) -> Blocks:
        return all_blocks(rank(self.rows), Detail.SCORES)

    def _with(
        self,
        scores: Array,
        positive: Array,
        segment: Array | None,
        mass: Array,
        weight: Array | None,
    ) -> "Cells":
        kind, old = Rows if weight is None else FoldedRows, self.rows
        rows = kind(scores, positive, old.lower, weight, mass, segment, old.n_segments)
        return replace(self, rows=rows)


def _mass(rows: Rows) -> Array:
    mass = rows.mass
    return np.ones(rows.scores.size) if mass is None else mass


def _weight(rows: Rows) -> Array:
    return np.ones(rows.scores.size) if rows.weight is None else rows.weight


def folded_bytes(batch: Batch) -> float:
    """Estimate the cells' size from those seen once and twice in a sample of rows (Chao 1984)."""
    n, dtype = len(batch.scores), batch.scores.dtype
    scores, truth = batch.scores.reshape(n, -1), batch.truth.reshape(n, -1)
    width, distinct = scores.shape[1], []
    for column in range(0, width, -(-width // _PROBED_COLUMNS)):
        labels = truth[:, column % truth.shape[1]]
        if labels.dtype != bool and width > MOST_PAIRED_CLASSES:
            labels = labels == column
        keys = coding_of(dtype, False).keys(scores[:, column])
        repeats = np.unique_counts(keys * u64(MOST_PAIRED_CLASSES + 1) + labels.astype(u64)).counts
        once, twice = np.count_nonzero(repeats == 1), np.count_nonzero(repeats == 2)
        distinct.append(repeats.size + once * (once - 1) / (2 * (twice + 1)))
    cell_bytes = dtype.itemsize + 9 + 4 * (width > 1) + 8 * (batch.weight is not None)
    return float(np.mean(distinct)) * width * cell_bytes


def curves_of(cells: Cells, omitted: int) -> Curves:
    """Return the cells' curves. Counted cells of one curve are as good as its rows."""
    column, nearest = rankable(Column(cells.rows.scores, "y_score"))
    rows = replace(cells.rows, scores=column.values)
    if rows.n_segments > 1 or cells.weighted:
        return FoldedCurves(replace(cells, rows=rows), omitted, nearest)
    score = Score("score", rows.lower, rows.scores[None], nearest=nearest)
    return RowCurves(Sample((score,), rows.positive[None], count=rows.count), omitted=omitted)


class FoldedCurves(Curves):
    """Curves that have every total, but no longer know which cells came from the same row."""

    def __init__(self, cells: Cells, omitted: int = 0, nearest: Array | None = None) -> None:
        n_curves = cells.counts.shape[1]
        super().__init__("score", cells.rows.lower, n_curves, cells.unit, omitted, False, nearest)
        self._cells = cells
        self._ranking: Ranking | None = None

    def ranking(self, detail: Detail) -> Ranking:
        if self._ranking is None:
            cells, n = self._cells, self.n_segments
            rows = cells.rows
            if rows.n_segments > n:
                rows = replace(rows, segment=rows.segment_of(slice(None)) // n, n_segments=n)
            parts = list(replace(cells, rows=rows).blocks().cut())
            self._ranking = StoredRanking(rows.coding, n, parts, whole=not cells.weighted)
        return self._ranking

    def counts(self) -> Array:
        return self._cells.counts

    def in_memory(self, purpose: str) -> RowCurves:
        raise RowsLostError

    def local_ranking(self, detail: Detail, purpose: str) -> Ranking:
        return self.ranking(detail)

    def regrouped(self, metric: Metric, how: str) -> "FoldedCurves":
        """Return the curves that an average takes its mean over, as `pooling` does for rows."""
        cells, n = self._cells, self.n_segments
        rows, mass = cells.rows, _mass(cells.rows)
        check_average(metric, how, cells.one_class_a_row)
        if how.startswith("ovo"):
            if rows.n_segments == n:
                raise InputError(
                    f"With over {MOST_PAIRED_CLASSES} classes, collapsing tied scores loses what "
                    "the ovo averages need. Use the macro average, or pass all the rows to roc()."
                )
            sizes = self.ranking(Detail.RUNS).totals[POS]
            column, own = sizes[np.stack(np.divmod(rows.segment_of(slice(None)), n))]
            mass = mass * (1 if how == "ovo" else column + own) / own
            cells = cells._with(rows.scores, rows.positive, rows.segment, mass, np.ones(mass.size))
        elif how in ("micro", "multiclass"):
            keep = rows.positive | (how == "micro" or metric.name != "log_loss")
            counts = cells.counts.sum(axis=1, keepdims=True)
            cells = replace(cells, rows=replace(rows, n_segments=1), counts=counts)
            weight = None if rows.weight is None else rows.weight[keep]
            cells = cells._with(rows.scores[keep], rows.positive[keep], None, mass[keep], weight)
        return self if cells is self._cells else FoldedCurves(cells)
