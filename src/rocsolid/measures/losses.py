"""Measures that read the scores as probabilities."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rocsolid.errors import InputError, option, shown
from rocsolid.measures.areas import ratio
from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array, Coding

#: Given probabilities, the loss of a negative row and of a positive row at each.
Loss = Callable[[Array], tuple[Array, Array]]


def squared_error(probability: Array) -> tuple[Array, Array]:
    return probability**2, (1 - probability) ** 2


def log_error(probability: Array) -> tuple[Array, Array]:
    with np.errstate(divide="ignore"):
        return -np.log1p(-probability), -np.log(probability)


def probabilities(scores: Array, lower: bool) -> Array:
    """Return scores as float64, or refuse them if they cannot be probabilities."""
    needed = "log_loss, brier, calibration and net benefit need probabilities of the positive class"
    if lower:
        raise InputError(
            f"{needed}, so they refuse {option('lower=True')}. Pass 1 - score instead."
        )
    values = scores.astype(float, copy=False)
    if values.size and not 0 <= values.min() <= values.max() <= 1:
        worst = scores[np.abs(values - 0.5).argmax()]
        raise InputError(
            f"{needed}, but the scores include {shown(worst)}, outside [0, 1]. Convert logits or "
            "percentages to probabilities first."
        )
    return values


def block_losses(stretch: Stretch, coding: Coding, loss: Loss) -> tuple[Array, Array]:
    """Return the loss of each block's negatives and positives: zero where it has none."""
    blocks = stretch.blocks
    of_neg, of_pos = loss(probabilities(coding.scores(blocks.key), coding.lower))
    return np.where(blocks.neg > 0, of_neg, 0), np.where(blocks.pos > 0, of_pos, 0)


def mean_loss(ranking: Ranking, loss: Loss) -> Array:
    read = partial(_read_loss, coding=ranking.coding, loss=loss)
    total = ranking.per_segment(ranking.gather(read, Detail.SCORES))
    return ratio(total, ranking.totals.sum(axis=0))


def _read_loss(stretch: Stretch, coding: Coding, loss: Loss) -> Array:
    of_neg, of_pos = block_losses(stretch, coding, loss)
    return stretch.per_piece(stretch.blocks.neg * of_neg + stretch.blocks.pos * of_pos)
