"""The definitions, written slowly and in exact fractions, sharing no code with the package."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

REFERENCE = Path(__file__).parent / "data" / "reference"
DTYPES = ["f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1"]


def reference(name):
    return json.loads((REFERENCE / name).read_text())


def plain(values):
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def rows_of(labels, scores, weights=None, lower=False):
    weights = [1] * len(scores) if weights is None else plain(weights)
    return [
        (bool(label), -score if lower else score, Fraction(weight))
        for label, score, weight in zip(plain(labels), plain(scores), weights, strict=True)
    ]


def credit(positive, negative):
    return Fraction(1, 2) if positive == negative else Fraction(positive > negative)


def auc(labels, scores, weights=None, lower=False):
    rows = rows_of(labels, scores, weights, lower)
    pairs = [(credit(p, n), v * w) for y, p, v in rows if y for z, n, w in rows if not z]
    return sum(won * weight for won, weight in pairs) / sum(weight for _, weight in pairs)


def points(labels, scores, weights=None, lower=False):
    """Return (threshold, tp, fp) at each distinct score, strictest first."""
    rows = [row for row in rows_of(labels, scores, weights, lower) if row[2]]
    return [
        (
            -cut if lower else cut,
            sum(w for y, s, w in rows if y and s >= cut),
            sum(w for y, s, w in rows if not y and s >= cut),
        )
        for cut in sorted({score for _, score, _ in rows}, reverse=True)
    ]


def average_precision(labels, scores, weights=None, lower=False):
    total, before = 0, 0
    for _, tp, fp in points(labels, scores, weights, lower):
        total, before = total + (tp - before) * Fraction(tp) / (tp + fp), tp
    return total / before


def sorted_auc(labels, scores):
    """Count pairs by binary search, for inputs too large to pair up."""
    if scores.dtype == np.float16:  # NumPy 2.4 can missort it on processors with AVX-512
        scores = scores.astype(float)
    positive, negative = np.sort(scores[labels]), np.sort(scores[~labels])
    halves = sum(int(np.searchsorted(negative, positive, side).sum()) for side in ("left", "right"))
    return Fraction(halves, 2 * positive.size * negative.size)


def binormal(n, prevalence=0.4, seed=0, shift=1.2):
    rng = np.random.default_rng(seed)
    labels = rng.random(n) < prevalence
    return labels, 1 / (1 + np.exp(1 - rng.normal(size=n) - shift * labels))


def scores_of(dtype):
    """Any score of a dtype, with its edge values and neighbours drawn often enough to tie."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        one, info = dtype.type(1), np.finfo(dtype)
        edges = [0, -0.0, 1, np.nextafter(one, 2 * one), np.inf, -np.inf, info.smallest_subnormal]
        usual = st.floats(allow_nan=False, width=8 * dtype.itemsize)
        return st.sampled_from([float(edge) for edge in edges]) | usual
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return st.sampled_from([low, low + 1, 0, 1, high - 1, high]) | st.integers(low, high)


@st.composite
def samples(draw, dtypes=tuple(DTYPES), max_size=30):
    """Labels with both classes, and scores of one of `dtypes`."""
    dtype = draw(st.sampled_from(dtypes))
    scores = draw(st.lists(scores_of(dtype), min_size=2, max_size=max_size))
    rest = draw(st.lists(st.booleans(), min_size=len(scores) - 2, max_size=len(scores) - 2))
    return np.array(draw(st.permutations([True, False, *rest]))), np.array(scores, dtype)
