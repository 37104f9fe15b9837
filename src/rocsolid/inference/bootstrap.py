"""The bootstrap: reweight blocks that are already sorted, and read them with the same measures.

Replicates are the segments of one ranking. Each has its own random stream, so threads change
nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.errors import InputError, option
from rocsolid.inference.curves import Curves, RowCurves
from rocsolid.inference.draws import Units
from rocsolid.inference.results import Options
from rocsolid.ranking.blocks import Blocks, Detail, Ranking, StoredRanking, all_blocks
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import chunks, parallel_map

Statistic = Callable[[Ranking], Array]

MOST_REPLICATE_VALUES = 200_000_000
_BATCH_CELLS = 200_000


@dataclass(frozen=True, slots=True)
class _Template:
    """One score's blocks, and the items that fill them: item i adds its mass for each draw of
    `unit[i]` to block `cell[i] // 2`, in class `cell[i] % 2`."""

    source: Ranking
    blocks: Blocks
    unit: Array
    cell: Array
    mass: Array

    def replicates(self, times: Array) -> Ranking:
        """Return the curves in which each unit is drawn `times[replicate, unit]` times."""
        source, blocks, size = self.source, self.blocks, self.blocks.key.size
        masses = np.zeros((2, len(times) * size))
        _add_draws(times, self.unit, self.cell, self.mass, masses)
        replicate = np.arange(len(times))[:, None]
        edges = np.append((replicate * size + blocks.edges[:-1]).ravel(), masses.shape[1])
        segment = (replicate * source.n_segments + blocks.segment).ravel()
        keys = blocks.key if len(times) == 1 else np.tile(blocks.key, len(times))
        joined = Blocks(keys, masses[0], masses[1], masses[0], masses[1], edges, segment)
        parts = list(joined.cut()) if len(times) == 1 else [joined]
        n_segments = len(times) * source.n_segments
        return StoredRanking(source.coding, n_segments, parts, whole=source.whole)


def resample(
    scores: Sequence[Curves],
    statistics: Sequence[Statistic],
    detail: Detail,
    options: Options,
    *,
    fix_classes: bool,
) -> list[list[Array]]:
    """Return each score's replicates of each statistic, with shape (resamples, values).

    The scores share their rows and their draws. Group sizes stay fixed, as do the class sizes if
    `fix_classes` says so, unless there are clusters, which are drawn whole. One class against the
    rest moves with the mix of the rest, so there the class sizes always vary.
    """
    n_values = options.n_resamples * scores[0].n_segments * len(statistics)
    if n_values > MOST_REPLICATE_VALUES:
        raise InputError(
            f"The bootstrap would keep {n_values:,} values, past the limit of "
            f"{MOST_REPLICATE_VALUES:,}. Lower {option('n_resamples')}, or use fewer groups."
        )
    first = scores[0]
    shares_rows = isinstance(first, RowCurves) and first.sample.n_classes > 1
    if (
        len(scores) == 1
        and not first.clustered
        and not shares_rows
        and (ranking := first.local_ranking(detail, "The bootstrap")).whole
    ):
        units, templates = _from_blocks(ranking, detail, fix_classes)
    else:
        own = [curves.in_memory("This bootstrap") for curves in scores]
        units, templates = _from_rows(own, detail, fix_classes)
    size = max(units.copies.size, *(template.blocks.key.size for template in templates), 1)
    seed = options.seed

    def run(batch: slice) -> list[list[Array]]:
        times = units.draw(seed, batch)
        rankings = (template.replicates(times) for template in templates)
        return [[read(r).reshape(len(times), -1) for read in statistics] for r in rankings]

    batches = parallel_map(run, chunks(slice(0, options.n_resamples), max(1, _BATCH_CELLS // size)))
    return [
        [np.concatenate([batch[i][j] for batch in batches]) for j in range(len(statistics))]
        for i in range(len(scores))
    ]


def _collapsed(ranking: Ranking, detail: Detail) -> tuple[Blocks, Array]:
    """Merge the runs that `detail` allows, and return each old block's new number."""
    blocks = all_blocks(ranking, detail)
    filled = np.flatnonzero(blocks.neg + blocks.pos)  # some routes leave empty blocks
    mergeable = ((blocks.pos == 0) + 2 * ((blocks.neg == 0) & (detail == Detail.RUNS)))[filled]
    opens = np.zeros(blocks.pos.size, bool)
    opens[filled] = (
        (mergeable != np.roll(mergeable, 1)) | (mergeable == 0) | (detail == Detail.SCORES)
    )
    opens[filled[np.searchsorted(filled, blocks.edges[:-1])]] = True
    starts, number = np.flatnonzero(opens), np.cumsum(opens) - 1
    neg, pos = (np.add.reduceat(mass, starts) for mass in (blocks.neg, blocks.pos))
    key = blocks.key[starts] if detail >= Detail.THRESHOLDS else np.zeros(starts.size, u64)
    edges = np.searchsorted(starts, blocks.edges)
    return Blocks(key, neg, pos, neg, pos, edges, blocks.segment), number


def _from_blocks(
    ranking: Ranking, detail: Detail, fix_classes: bool
) -> tuple[Units, list[_Template]]:
    """Rows that share a block and a class are alike, so one unit with copies stands for them."""
    blocks, _ = _collapsed(ranking, detail)
    mass = np.stack([blocks.neg, blocks.pos], axis=1).ravel()
    cell = np.flatnonzero(mass > 0)
    stratum = 2 * np.repeat(blocks.segment, np.diff(blocks.edges))[cell >> 1] + (cell & fix_classes)
    order = np.argsort(stratum, kind="stable")
    cell = cell[order]
    unit = np.arange(cell.size, dtype=np.uint32)
    template = _Template(ranking, blocks, unit, cell.astype(np.uint32), np.empty(0))
    return Units(stratum[order], mass[cell].astype(np.int64)), [template]


def _from_rows(
    scores: Sequence[RowCurves], detail: Detail, fix_classes: bool
) -> tuple[Units, list[_Template]]:
    sample = scores[0].sample
    if sample.cluster is not None:
        present, unit = np.unique(sample.cluster, return_inverse=True)
        units = Units(np.zeros(present.size, np.int64), np.ones(present.size, np.int64))
    else:
        stratum = np.zeros(sample.n_rows, np.int64)
        if sample.groups is not None:
            stratum += sample.groups.of_row * np.int64(sample.n_classes + 1)
        if fix_classes and sample.n_classes == 1:
            stratum += sample.positive[0]
        elif fix_classes and scores[0].one_against_one:
            stratum += sample.positive.argmax(axis=0)
        order = np.argsort(stratum, kind="stable")
        unit = np.empty_like(order)
        unit[order] = np.arange(order.size)
        copies = np.ones(order.size) if sample.count is None else sample.count[order]
        units = Units(stratum[order], copies.astype(np.int64))
    templates = []
    for curves in scores:
        ranking, rows = curves.located(detail), curves.rows
        blocks, number = _collapsed(ranking, detail)
        cell = (2 * number[ranking.block_of_row] + rows.positive).astype(np.uint32)
        mass = rows.weight if sample.cluster is None else rows.mass
        order = np.argsort(cell)  # so that filling a replicate writes to memory in order
        of_cell = sample.for_each_class(unit).astype(np.uint32)[order]
        masses = np.empty(0) if mass is None else mass[order]
        templates.append(_Template(ranking, blocks, of_cell, cell[order], masses))
    return units, templates


@kernel
def _add_draws(times: Array, unit: Array, cell: Array, mass: Array, masses: Array) -> None:
    size = masses.shape[1] // times.shape[0]
    for replicate in range(times.shape[0]):
        first, drawn = u64(replicate * size), times[replicate]
        for i in range(unit.size):
            added: Any = drawn[unit[i]] * mass[i] if mass.size else np.float64(drawn[unit[i]])
            masses[u64(cell[i]) & u64(1), first + (u64(cell[i]) >> u64(1))] += added


def standard_error(replicates: Array) -> Array:
    """Return each column's standard deviation, passing over NaN."""
    defined = ~np.isnan(replicates)
    size = defined.sum(axis=0)
    with np.errstate(all="ignore"):
        centred = replicates - np.sum(replicates, axis=0, where=defined) / size
        spread: Array = np.sqrt(np.sum(centred * centred, axis=0, where=defined) / (size - 1))
    return np.where(size > 1, spread, np.nan)
