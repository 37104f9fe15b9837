"""Scores as unsigned keys whose ascending order runs from the strictest threshold down."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from rocsolid.ranking.compiled import inlined, kernel

Array = NDArray[Any]

#: Kernels take rows a tile at a time, in several short loops. Arithmetic is then vectorised, and
#: no look-up waits on a counter that an earlier row may have changed.
TILE = 512


class NanScoreError(ValueError):
    """The engine met a NaN, which it notices at no cost while it reads the scores."""


@dataclass(frozen=True, slots=True)
class Coding:
    """The mapping between scores of one dtype and direction, and their keys."""

    dtype: np.dtype[Any]
    lower: bool
    unsigned: np.dtype[Any]
    #: For kernels: the top bit, the float sign bit, the offset, the flip, the largest magnitude.
    masks: Array

    def bits(self, scores: Array) -> Array:
        """View scores as contiguous unsigned integers, so that one kernel serves each width."""
        return read_only(np.ascontiguousarray(scores).view(self.unsigned))

    def keys(self, scores: Array) -> Array:
        keys = np.empty(scores.size, u64)
        _fill_keys(self.bits(scores), self.masks, keys)
        return keys

    def scores(self, keys: Array) -> Array:
        bits = np.empty(keys.size, self.unsigned)
        _fill_bits(keys, self.masks, bits)
        return bits.view(self.dtype)


@cache
def coding_of(dtype: np.dtype[Any], lower: bool) -> Coding:
    """Return the coding for a native integer or float dtype of at most 64 bits."""
    top = 1 << (8 * dtype.itemsize - 1)
    unsigned = np.dtype(f"u{dtype.itemsize}")
    is_float = dtype.kind == "f"
    masks = [
        top,
        top if is_float else 0,
        0 if dtype.kind == "u" else top,
        0 if lower else 2 * top - 1,
        int(np.array(np.inf, dtype).view(unsigned)) if is_float else top,
    ]
    return Coding(dtype, lower, unsigned, np.array(masks, u64))


def read_only(array: Array) -> Array:
    """Return a read-only view. Numba compiles a kernel again for each mix of writable arguments."""
    view = array.view()
    view.setflags(write=False)
    return view


#: Stands for an absent float array in a kernel's arguments, where None would compile it again.
NO_VALUES = read_only(np.empty(0))


@inlined
def to_key(bits: Any, sign: Any, offset: Any, flip: Any) -> Any:
    """Map a score's bits to its key. Negating a float's magnitude makes -0.0 tie with 0.0."""
    value = u64(bits)
    return (sign - (value ^ sign) if value & sign else value ^ offset) ^ flip


@inlined
def is_nan(bits: Any, top: Any, largest: Any) -> Any:
    return u64(u64(bits) & (top - u64(1)) > largest)


@kernel
def _fill_keys(bits: Array, masks: Array, keys: Array) -> None:
    sign, offset, flip = masks[1], masks[2], masks[3]
    for i in range(bits.size):
        keys[i] = to_key(bits[i], sign, offset, flip)


@kernel
def _fill_bits(keys: Array, masks: Array, bits: Array) -> None:
    sign, offset, flip = masks[1], masks[2], masks[3]
    for i in range(keys.size):
        value = keys[i] ^ flip
        bits[i] = (sign - value) | sign if value < sign else value ^ offset
