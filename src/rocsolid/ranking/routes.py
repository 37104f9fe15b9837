"""Choose the quickest way to rank some rows."""

from typing import Literal

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, StoredRanking
from rocsolid.ranking.keys import Array
from rocsolid.ranking.numbered import rank_numbered
from rocsolid.ranking.packed import PackedRanking
from rocsolid.ranking.rare import rank_rare
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.tally import tally

Route = Literal["sort", "numbered", "tally", "rare"]

_PLANNED_ROWS = 50_000  # below this, choosing costs more than it saves
_RARE_SHARE = 1 / 40
_MOST_RARE = 150_000  # per segment: beyond it the look-ups miss the cache
_MOST_DISTINCT = 40_000
# Steps of the golden ratio sample evenly, and lock onto no period in the rows.
_PROBE_POSITIONS = np.arange(4096) * (5**0.5 - 1) / 2 % 1


def rank(
    rows: Rows,
    detail: Detail = Detail.SCORES,
    *,
    keep_rows: bool = False,
    squares: bool = True,
    route: Route | None = None,
) -> Ranking:
    """Rank rows in at least this `detail`.

    With `keep_rows` the result is a `StoredRanking` that knows each row's block. `route` forces a
    route that can serve the request, so that each can be tested on small inputs.
    """
    if rows.scores.size == 0:
        none = np.empty(0, np.uint32)
        return StoredRanking(rows.coding, rows.n_segments, [], block_of_row=none)
    probe = _probe(rows)
    plain = rows.weight is None and rows.count is None
    planned = route is None and rows.scores.size >= _PLANNED_ROWS
    if route == "tally" or (planned and rows.n_segments == 1 and not keep_rows):
        distinct = _estimate_distinct(rows, probe)
        few = distinct <= min(_MOST_DISTINCT, rows.scores.size // 32) or rows.scores.itemsize <= 2
        if (route or few) and (counted := tally(rows, distinct)):
            return rank(counted, detail, route="numbered")
    if route == "rare" or (planned and plain and rows.segment is None and detail < Detail.SCORES):
        n_pos = int(np.count_nonzero(rows.positive))
        n_rare = min(n_pos, rows.scores.size - n_pos)
        positive = n_rare == n_pos or detail > Detail.RUNS
        n_rare = n_pos if positive else n_rare
        most = min(rows.scores.size * _RARE_SHARE, _MOST_RARE * rows.n_segments)
        if n_rare > 0 and (route or n_rare <= most):
            return rank_rare(rows, positive, keep_rows=keep_rows)
    if plain and not keep_rows and route != "numbered":
        return PackedRanking(rows, probe)
    return rank_numbered(rows, probe, keep_rows=keep_rows, squares=squares)


def _probe(rows: Rows) -> Array:
    """Return the sorted keys of an even sample of the rows."""
    n = rows.scores.size
    positions = _PROBE_POSITIONS[: n // 64 + 1]
    keys = rows.coding.keys(rows.scores[(positions * n).astype(np.intp)])
    keys.sort()
    return keys


def _estimate_distinct(rows: Rows, probe: Array) -> int:
    """Estimate the distinct scores from those sampled once and twice (Chao 1984)."""
    if rows.scores.itemsize <= 2:
        return int(256**rows.scores.itemsize) // 2
    changes = probe[1:] != probe[:-1]
    if changes.all():
        return int(rows.scores.size)
    repeats = np.diff(np.flatnonzero(changes), prepend=-1, append=probe.size - 1)
    once, twice = int(np.count_nonzero(repeats == 1)), int(np.count_nonzero(repeats == 2))
    return int(repeats.size) + once * (once - 1) // (2 * (twice + 1))
