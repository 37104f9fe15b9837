"""Sum probabilities and outcomes over bins of score."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rocsolid.measures.areas import ratio
from rocsolid.measures.hull import hull
from rocsolid.measures.losses import mean_loss, probabilities, squared_error
from rocsolid.ranking.blocks import NEG, POS, Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array, Coding

_SUMS = "neg", "pos", "squares", "predicted"
BIN = np.dtype(
    [("segment", "i8"), ("bin", "i8"), *((name, "f8") for name in ("low", "high", *_SUMS))]
)

Binning = Callable[[Stretch, Array], Array]


def bins_by_score(ranking: Ranking, edges: Array) -> Array:
    """Return the bins that hold rows. Bin i holds the scores that reach just i of the `edges`."""
    return _bins(ranking, partial(_by_score, edges=edges))


def isotonic_bins(ranking: Ranking) -> Array:
    """Return the steps of the isotonic fit, which are the edges of the ROC curve's hull."""
    vertices = hull(ranking)
    depth = vertices["tp"] + vertices["fp"]
    # Complex numbers sort by their real part first, so one search covers every segment.
    return _bins(ranking, partial(_by_depth, ends=vertices["segment"] + 1j * depth))


def brier_split(ranking: Ranking, steps: Array) -> dict[str, Array]:
    """Split the Brier score by the isotonic fit (Dimitriadis, Gneiting and Jordan 2021)."""
    total = ranking.totals.sum(axis=0)
    spread = steps["pos"] * steps["neg"] / (steps["pos"] + steps["neg"])
    recalibrated = ratio(np.bincount(steps["segment"], spread, ranking.n_segments), total)
    brier = mean_loss(ranking, squared_error)
    uncertainty = ratio(ranking.totals[POS] * ranking.totals[NEG], total**2)
    return {
        "brier": brier,
        "miscalibration": np.maximum(brier - recalibrated, 0),
        "discrimination": np.maximum(uncertainty - recalibrated, 0),
        "uncertainty": uncertainty,
    }


def _by_score(_stretch: Stretch, scores: Array, edges: Array) -> Array:
    return np.searchsorted(edges, scores, "right")


def _by_depth(stretch: Stretch, _scores: Array, ends: Array) -> Array:
    tp, fp, _, _ = stretch.counts()
    places: Array = stretch.per_block(stretch.blocks.segment) + 1j * (tp + fp)
    return -np.searchsorted(ends, places)


def _bins(ranking: Ranking, binning: Binning) -> Array:
    """Return the bins by segment, then from the lowest scores up."""
    read = partial(_read_bins, coding=ranking.coding, binning=binning)
    parts = ranking.gather(read, Detail.SCORES)
    changes = (np.diff(parts["segment"], prepend=-1) != 0) | (np.diff(parts["bin"], prepend=0) != 0)
    starts = np.flatnonzero(changes)
    bins = parts[starts]
    bins["low"] = np.minimum.reduceat(parts["low"], starts)
    for name in _SUMS:
        bins[name] = np.add.reduceat(parts[name], starts)
    return bins[np.lexsort((bins["bin"], bins["segment"]))]


def _read_bins(stretch: Stretch, coding: Coding, binning: Binning) -> Array:
    blocks = stretch.blocks
    scores = probabilities(coding.scores(blocks.key), coding.lower)
    number = binning(stretch, scores)
    opens = number != np.roll(number, 1)
    opens[blocks.edges[:-1]] = True
    starts = np.flatnonzero(opens)
    bins = np.empty(starts.size, BIN)
    bins["segment"] = blocks.segment[np.searchsorted(blocks.edges, starts, "right") - 1]
    bins["bin"], bins["high"] = number[starts], scores[starts]
    bins["low"] = scores[np.roll(starts, -1) - 1]
    sums = blocks.neg, blocks.pos, blocks.neg_sq + blocks.pos_sq, (blocks.neg + blocks.pos) * scores
    for name, values in zip(_SUMS, sums, strict=True):
        bins[name] = np.add.reduceat(values, starts)
    return bins


def net_benefit(ranking: Ranking, risks: Array) -> dict[str, Array]:
    """Return true positives a row, less false ones at the odds of each ascending risk threshold."""
    bins = bins_by_score(ranking, risks)
    masses = np.zeros((2, ranking.n_segments, risks.size + 1))
    masses[:, bins["segment"], bins["bin"]] = bins["neg"], bins["pos"]
    total = ranking.totals.sum(axis=0)[:, None]
    fp, tp = ratio(np.cumsum(masses[..., ::-1], axis=2)[..., -2::-1], total)
    odds, prevalence = risks / (1 - risks), ratio(ranking.totals[POS, :, None], total)
    return {
        "threshold": np.tile(risks, ranking.n_segments),
        "net_benefit": (tp - fp * odds).ravel(),
        "treat_all": (prevalence - (1 - prevalence) * odds).ravel(),
        "treat_none": np.zeros(tp.size),
    }
