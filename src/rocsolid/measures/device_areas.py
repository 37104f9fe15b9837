"""AUC and average precision of rows on an accelerator. Only the sums come back from it."""

from typing import Any

from rocsolid.ranking.device import DeviceRows, SortedClass

_MOST_PAIRS = 2**62  # so that twice the pairs won fits int64


def device_area(
    xp: Any, negatives: DeviceRows, positives: DeviceRows, lower: bool, precision: bool
) -> float | None:
    """Return the AUC or the average precision, or None if the pairs are too many to count there."""
    neg, pos = SortedClass(xp, negatives, lower), SortedClass(xp, positives, lower)
    if precision:
        tp, fp = (xp.astype(side.above(pos.scores, ties=True), xp.float64) for side in (pos, neg))
        mass = 1.0 if pos.mass is None else xp.astype(pos.mass, xp.float64)
        return min(float(xp.sum(mass * (tp / (tp + fp)))) / pos.total, 1.0)
    pairs = neg.total * pos.total
    if not isinstance(pairs, int):
        return min(float(_half_pairs(pos, neg)) / (2 * pairs), 1.0)
    if pairs >= _MOST_PAIRS:
        return None
    if pos.size < neg.size:  # search for the smaller class's rows
        return (2 * pairs - int(_half_pairs(neg, pos))) / (2 * pairs)
    return int(_half_pairs(pos, neg)) / (2 * pairs)


def _half_pairs(upper: SortedClass, other: SortedClass) -> Any:
    """Count twice the pairs in which the `upper` class's row is stricter, and once the ties."""
    strictly, or_tied = (upper.above(other.scores, ties=ties) for ties in (False, True))
    return other.sum_over_rows(strictly + or_tied)
