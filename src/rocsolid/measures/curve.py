"""The whole curve, written straight into the columns of a table."""

import numpy as np
from numpy import uint64 as u64

from rocsolid.measures.areas import ratio
from rocsolid.measures.rates import Confusion, rate
from rocsolid.ranking.blocks import NEG, POS, Detail, Ranking, Stretch
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array

COLUMNS = "tp", "fp", "fn", "tn", "tpr", "fpr", "precision"


def threshold_dtype(dtype: np.dtype[np.generic]) -> type[np.generic]:
    """Return the 64-bit type that holds every score of `dtype` exactly."""
    return np.float64 if dtype.kind == "f" else np.uint64 if dtype == u64 else np.int64


def curve_columns(ranking: Ranking) -> tuple[Array, dict[str, Array]]:
    """Return where each segment's rows start, and the columns of an in-memory ranking's curves.

    A segment's first row calls nothing, and its threshold is a placeholder.
    """
    sizes = ranking.gather(lambda stretch: np.diff(stretch.blocks.edges), Detail.SCORES)
    piece_starts = np.cumsum(sizes) - sizes + ranking.segment + 1
    lengths = ranking.per_segment(sizes).astype(np.int64) + 1
    starts, n = np.cumsum(lengths) - lengths, int(lengths.sum())
    threshold = np.empty(n, threshold_dtype(ranking.coding.dtype))
    counts = np.empty((4, n), np.int64 if ranking.whole else np.float64)
    rates = np.empty((3, n))

    def fill(stretch: Stretch) -> None:
        blocks, (tp, fp, _, _) = stretch.blocks, stretch.counts()
        scores = ranking.coding.scores(blocks.key).astype(threshold.dtype, copy=False)
        at = piece_starts[stretch.pieces]
        _fill(
            scores.view(u64),
            tp,
            fp,
            blocks.edges,
            stretch.frame,
            at,
            threshold.view(u64),
            counts,
            rates,
        )

    ranking.map(fill, Detail.SCORES)
    threshold[starts], counts[:2, starts], rates[2, starts] = 0, 0, 0
    rates[:2, starts] = ratio(0, ranking.totals[::-1])
    counts[2, starts], counts[3, starts] = ranking.totals[POS], ranking.totals[NEG]
    return starts, {"threshold": threshold, **dict(zip(COLUMNS, [*counts, *rates], strict=True))}


def point_columns(ranking: Ranking, points: Array) -> dict[str, Array]:
    """Return the same columns, but for the threshold, at some points with `segment`, `tp`, `fp`."""
    tp, fp, (negatives, positives) = (
        points["tp"],
        points["fp"],
        ranking.totals[:, points["segment"]],
    )
    cells = Confusion(tp, fp, positives - tp, negatives - fp)
    columns = {name: rate(name, cells) for name in COLUMNS}
    kind = np.int64 if ranking.whole else np.float64
    return columns | {name: columns[name].astype(kind) for name in cells._fields}


@kernel
def _fill(
    scores: Array,
    tp: Array,
    fp: Array,
    edges: Array,
    frame: Array,
    starts: Array,
    threshold: Array,
    counts: Array,
    rates: Array,
) -> None:
    for piece in range(starts.size):
        negatives, positives = frame[piece, 2], frame[piece, 3]
        first, at, size = (
            u64(edges[piece]),
            u64(starts[piece]),
            u64(edges[piece + 1] - edges[piece]),
        )
        # Few streams in each loop, so that each is vectorised.
        for i in range(size):
            threshold[at + i] = scores[first + i]
        for i in range(size):
            counts[0, at + i], counts[2, at + i] = tp[first + i], positives - tp[first + i]
        for i in range(size):
            counts[1, at + i], counts[3, at + i] = fp[first + i], negatives - fp[first + i]
        for i in range(size):
            rates[0, at + i], rates[1, at + i] = (
                tp[first + i] / positives,
                fp[first + i] / negatives,
            )
        for i in range(size):
            rates[2, at + i] = tp[first + i] / (tp[first + i] + fp[first + i])
