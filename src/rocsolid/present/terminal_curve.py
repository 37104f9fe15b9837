"""A small ROC curve, drawn in Braille dots or in ASCII."""

from collections.abc import Mapping

import numpy as np

from rocsolid.present.terminal import Screen
from rocsolid.ranking.keys import Array

MOST_CURVES = 4
_COLUMNS, _ROWS = 33, 15
_COLOURS = "cyan", "yellow", "magenta", "green"
_MARKS = "*ox+"
_BRAILLE = 0x2800
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def drawn_curves(screen: Screen, curves: Mapping[str, tuple[Array, Array]]) -> list[str]:
    """Draw named curves, each given as its points' FPR and TPR, over the chance line."""
    # Without colour, only different marks tell several curves apart.
    dotted = screen.has_unicode and (screen.colour or len(curves) == 1)
    canvas = [[" "] * _COLUMNS for _ in range(_ROWS)]
    for row in range(_ROWS):
        canvas[row][round((1 - row / (_ROWS - 1)) * (_COLUMNS - 1))] = screen.styled(".", "dim")
    legend = []
    for index, (name, points) in reversed(list(enumerate(curves.items()))):
        cells = _cells(*points, dotted)
        for row, column in zip(*np.nonzero(cells), strict=True):
            mark = chr(_BRAILLE + cells[row, column]) if dotted else _MARKS[index]
            canvas[row][column] = screen.styled(mark, _COLOURS[index])
        sample = screen.styled("\u2812" * 2 if dotted else _MARKS[index], _COLOURS[index])
        legend.append(f"  {sample} {screen.safe(name)}")
    legend = legend[::-1] if len(legend) > 1 else []

    side, corner, base = "\u2502\u2514\u2500" if screen.has_unicode else "|+-"
    ticks = {0: "1", _ROWS // 2: "TPR", _ROWS - 1: "0"}
    beside = [*legend, *[""] * _ROWS]
    lines = [
        f"{ticks.get(row, ''):>3} {side}{''.join(marks)}{beside[row]}".rstrip()
        for row, marks in enumerate(canvas)
    ]
    return [*lines, f"    {corner}{base * _COLUMNS}", f"     0{'FPR':^{_COLUMNS - 2}}1"]


def _cells(fpr: Array, tpr: Array, dotted: bool) -> Array:
    """Return, for each character cell, the dots that the curve passes through."""
    down, across = _DOTS.shape if dotted else (1, 1)
    # FPR + TPR never falls along a curve, so even steps in it leave no gaps.
    along = np.linspace(0, 2, 1000)
    x = np.rint(np.interp(along, fpr + tpr, fpr) * (_COLUMNS * across - 1)).astype(int)
    y = np.rint((1 - np.interp(along, fpr + tpr, tpr)) * (_ROWS * down - 1)).astype(int)
    cells = np.zeros((_ROWS, _COLUMNS), int)
    np.bitwise_or.at(cells, (y // down, x // across), _DOTS[y % down, x % across])
    return cells
