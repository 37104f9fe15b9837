import numpy as np

from rocsolid.present.terminal import Screen
from rocsolid.present.terminal_curve import drawn_curves


def test_a_curve_is_drawn_where_its_points_are():
    step = np.array([0, 0, 0.5, 0.5, 1]), np.array([0, 0.5, 0.5, 1, 1])
    rows = [line[5:] for line in drawn_curves(Screen(encoding="ascii"), {"a": step})[:15]]
    marked = {(y, x) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "*"}
    rises = {(y, 0) for y in range(7, 15)} | {(y, 16) for y in range(8)}
    runs = {(7, x) for x in range(17)} | {(0, x) for x in range(16, 33)}
    assert marked == rises | runs


def test_the_report_draws_the_curve_of_its_rows(run):
    points = np.array([[0, 0, 1, 1, 1, 2, 3], [0, 1, 1, 2, 3, 3, 3]]) / 3
    assert "\n".join(drawn_curves(Screen(), {"": points})) in run("report", "clean.csv").out
