"""What the two ends of each curve look like, for the notes on hard and saturated scores."""

from dataclasses import dataclass

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array

_PIECE = np.dtype([("blocks", "i8"), ("key", "u8", 2), ("mass", "f8", 2)])


@dataclass(frozen=True, slots=True)
class Extremes:
    """The distinct scores on the richest curve; the least and greatest score, with their mass."""

    distinct: int
    scores: Array
    masses: Array


def extremes(ranking: Ranking) -> Extremes:
    pieces = ranking.gather(_read_ends, Detail.SCORES)
    keys = np.array([pieces["key"][:, 0].min(), pieces["key"][:, 1].max()])
    masses = (pieces["mass"] * (pieces["key"] == keys)).sum(axis=0)
    order = slice(None, None, 1 if ranking.coding.lower else -1)
    distinct = int(ranking.per_segment(pieces["blocks"]).max())
    return Extremes(distinct, ranking.coding.scores(keys)[order], masses[order])


def _read_ends(stretch: Stretch) -> Array:
    blocks = stretch.blocks
    ends = np.stack([blocks.edges[:-1], blocks.edges[1:] - 1], axis=1)
    pieces = np.empty(len(ends), _PIECE)
    pieces["blocks"], pieces["key"] = np.diff(blocks.edges), blocks.key[ends]
    pieces["mass"] = blocks.neg[ends] + blocks.pos[ends]
    return pieces
