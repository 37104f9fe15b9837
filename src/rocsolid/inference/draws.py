"""Draw sampling units with replacement, within strata."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import TILE, Array

_COPIES_PER_BINOMIAL = 60  # one binomial draw costs about as much as this many single draws
_CACHED_COPIES = 1 << 15
_MOST_SLOTS = 1 << 30


class Units:
    """Units in order of stratum, each standing for some identical copies."""

    def __init__(self, stratum: Array, copies: Array) -> None:
        self.copies = copies
        self._edges = np.append(np.flatnonzero(np.diff(stratum, prepend=-1)), stratum.size)
        self._before = np.concatenate([[0], np.cumsum(copies)])

    def draw(self, seed: int, replicates: slice) -> Array:
        """Return how often each of these replicates draws each unit."""
        size, total = replicates.stop - replicates.start, int(self._before[-1])
        if total > min(_COPIES_PER_BINOMIAL * self.copies.size, _MOST_SLOTS):
            return self._by_halving(np.random.default_rng([seed, replicates.start]), size)
        edges = self._before[self._edges]
        draws = np.tile(np.diff(edges), (size, 1))
        if total > _CACHED_COPIES * 8:  # share the draws among ranges that fit the cache first
            edges, ranges = self._ranges
            draws = ranges._by_halving(np.random.default_rng([seed, replicates.start]), size)
        times, tile = np.zeros((size, self.copies.size), np.uint32), np.empty(TILE, u64)
        _draw_copies(u64(seed), replicates.start, edges, draws, self._unit_of_copy, tile, times)
        return times

    @cached_property
    def _ranges(self) -> tuple[Array, "Units"]:
        strata = self._before[self._edges]
        edges = np.union1d(strata, np.arange(0, strata[-1], _CACHED_COPIES))
        return edges, Units(np.searchsorted(strata, edges[:-1], "right"), np.diff(edges))

    @cached_property
    def _unit_of_copy(self) -> Array:
        return np.repeat(np.arange(self.copies.size, dtype=np.uint32), self.copies)

    def _by_halving(self, rng: np.random.Generator, size: int) -> Array:
        """Split each stratum's draws between its halves by a binomial, and so on down to units."""
        before, start, stop = self._before, self._edges[:-1], self._edges[1:]
        drawn = np.tile(before[stop] - before[start], (size, 1))
        times = np.empty((size, self.copies.size), np.int64)
        while start.size:
            single = stop - start == 1
            times[:, start[single]] = drawn[:, single]
            start, stop, drawn = start[~single], stop[~single], drawn[:, ~single]
            middle = (start + stop) // 2
            left = rng.binomial(
                drawn, (before[middle] - before[start]) / (before[stop] - before[start])
            )
            start, stop = np.concatenate([start, middle]), np.concatenate([middle, stop])
            drawn = np.concatenate([left, drawn - left], axis=1)
        return times


@inlined
def _mix(value: Any) -> Any:
    """SplitMix64's output function (Steele, Lea and Flood 2014)."""
    value = (value ^ (value >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> u64(27))) * u64(0x94D049BB133111EB)
    return value ^ (value >> u64(31))


@kernel
def _draw_copies(
    seed: Any,
    first: int,
    edges: Array,
    draws: Array,
    unit_of_copy: Array,
    tile: Array,
    times: Array,
) -> None:
    step, low_half, half = u64(0x9E3779B97F4A7C15), u64(0xFFFFFFFF), u64(32)
    for replicate in range(times.shape[0]):
        counter, drawn = _mix(seed + _mix(u64(first + replicate))), times[replicate]
        for stratum in range(edges.size - 1):
            copies = unit_of_copy[edges[stratum] : edges[stratum + 1]]
            size, left = u64(copies.size), u64(draws[replicate, stratum])
            uneven = (u64(1) << half) % size  # rejecting these few makes every copy equally likely
            while left:
                for i in range(np.int64(min(left + u64(1), u64(TILE))) // 2):
                    bits = _mix(counter + step * u64(i))
                    tile[2 * i], tile[2 * i + 1] = (bits & low_half) * size, (bits >> half) * size
                counter += step * u64(TILE)
                taken = u64(0)
                for i in range(min(left, u64(TILE))):
                    if tile[i] & low_half >= uneven:
                        tile[taken] = copies[tile[i] >> half]
                        taken += u64(1)
                for i in range(taken):
                    drawn[tile[i]] += 1
                left -= taken
