"""Cut each curve into bins of equal mass, sharing a tie out pro rata."""

from functools import partial

import numpy as np

from rocsolid.measures.areas import ratio
from rocsolid.ranking.blocks import POS, Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array

_CUT = np.dtype([("segment", "i8"), ("bin", "i8"), ("key", "u8"), ("tp", "f8")])


def equal_cuts(ranking: Ranking, bins: int) -> tuple[Array, Array]:
    """Return, with shape (segments, bins), the key at each bin's end and the positives up to it."""
    frame, total = ranking.frame, ranking.frame[:, 2] + ranking.frame[:, 3]
    first, last = (
        _bins_filled(counts.sum(axis=1), total, bins, ranking.slack)
        for counts in (frame[:, :2], frame[:, :2] + ranking.piece_totals)
    )
    cuts = ranking.gather_near(
        partial(_read_cuts, bins=bins, slack=ranking.slack), Detail.SCORES, last > first
    )
    keys, tp = np.zeros((ranking.n_segments, bins), np.uint64), np.zeros((ranking.n_segments, bins))
    keys[cuts["segment"], cuts["bin"]], tp[cuts["segment"], cuts["bin"]] = cuts["key"], cuts["tp"]
    tp[:, -1] = ranking.totals[POS]
    return keys, tp


def gains_columns(
    ranking: Ranking, bins: int, unit: float
) -> tuple[Array, Array, dict[str, Array]]:
    """Return each row's segment and last key, and the columns of the gains table."""
    keys, found = equal_cuts(ranking, bins)
    total, positives = ranking.totals.sum(axis=0)[:, None], ranking.totals[POS, :, None]
    number = np.arange(1, bins + 1)
    own, depth = np.diff(found, prepend=0), number / bins
    columns = {
        "bin": number,
        "rows": total / bins * unit,
        "positives": own * unit,
        "rate": ratio(own * bins, total),
        "lift": ratio(own * bins, positives),
        "depth": depth,
        "gain": ratio(found, positives),
        "cumulative_lift": ratio(found, positives * depth),
    }
    flat = {
        name: np.broadcast_to(values, found.shape).flatten() for name, values in columns.items()
    }
    return np.repeat(np.arange(ranking.n_segments), bins), keys.ravel(), flat


def _bins_filled(mass: Array, total: Array, bins: int, slack: float) -> Array:
    filled = np.minimum(np.floor(ratio(mass * bins, total) * (1 + slack)), bins - 1)
    return np.where(mass < total, filled, bins)


def _read_cuts(stretch: Stretch, bins: int, slack: float) -> Array:
    blocks, frame = stretch.blocks, stretch.frame
    tp, fp, positives, negatives = stretch.counts()
    totals = frame[:, 2] + frame[:, 3]
    filled = _bins_filled(tp + fp, positives + negatives, bins, slack)
    before = np.roll(filled, 1)
    before[blocks.edges[:-1]] = _bins_filled(frame[:, 0] + frame[:, 1], totals, bins, slack)
    ending = np.flatnonzero(filled > before)
    repeats = (filled - before)[ending].astype(np.int64)
    at = np.repeat(ending, repeats)
    piece = np.searchsorted(blocks.edges, at, "right") - 1
    cuts = np.empty(at.size, _CUT)
    cuts["segment"], cuts["key"] = blocks.segment[piece], blocks.key[at]
    cuts["bin"] = before[at] + np.arange(at.size) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    beyond = tp[at] + fp[at] - (cuts["bin"] + 1) * totals[piece] / bins
    cuts["tp"] = tp[at] - blocks.pos[at] * np.maximum(beyond, 0) / (blocks.pos[at] + blocks.neg[at])
    return cuts
