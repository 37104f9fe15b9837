"""The convex hull of a ROC curve: the points that are best for some costs and prevalence."""

from functools import partial

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array

VERTEX = np.dtype([("segment", "i8"), ("key", "u8"), ("tp", "f8"), ("fp", "f8")])


def hull(ranking: Ranking) -> Array:
    """Return the vertices of a ranking that has every score, by segment.

    Each segment starts at (0, 0), with a placeholder key.
    """
    read = partial(_read_vertices, slack=ranking.slack)
    origins = np.zeros(ranking.n_segments, VERTEX)
    origins["segment"] = np.arange(ranking.n_segments)
    points = np.concatenate([origins, ranking.gather(read, Detail.THRESHOLDS)])
    points = points[np.argsort(points["segment"], kind="stable")]
    edges = np.searchsorted(points["segment"], np.arange(ranking.n_segments + 1))
    return points[_vertices(points["tp"].copy(), points["fp"].copy(), edges, ranking.slack)]


def _read_vertices(stretch: Stretch, slack: float) -> Array:
    blocks, (tp, fp, _, _) = stretch.blocks, stretch.counts()
    at = _vertices(tp, fp, blocks.edges, slack)
    points = np.empty(at.size, VERTEX)
    points["segment"] = blocks.segment[np.searchsorted(blocks.edges, at, "right") - 1]
    points["key"], points["tp"], points["fp"] = blocks.key[at], tp[at], fp[at]
    return points


def _vertices(tp: Array, fp: Array, edges: Array, slack: float) -> Array:
    kept = np.empty(tp.size, np.int64)
    return kept[: _upper_chains(tp, fp, edges, slack, kept)]


@kernel
def _upper_chains(tp: Array, fp: Array, edges: Array, slack: float, kept: Array) -> int:
    size = 0
    for piece in range(edges.size - 1):
        floor = size
        for i in range(edges[piece], edges[piece + 1]):
            while size - floor >= 2:
                a, b = kept[size - 2], kept[size - 1]
                turn = (tp[b] - tp[a]) * (fp[i] - fp[b]) - (tp[i] - tp[b]) * (fp[b] - fp[a])
                if turn > slack * (tp[i] * (fp[i] - fp[a]) + fp[i] * (tp[i] - tp[a])):
                    break
                size -= 1
            kept[size] = i
            size += 1
    return size
