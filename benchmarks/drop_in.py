"""Each function of `rocsolid.sklearn` beside scikit-learn's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import heading, report, scores, timed, wanted
from sklearn import metrics

from rocsolid import sklearn as drop_in

SIZES = {"100": 100, "10,000": 10_000, "1M": 1_000_000, "10M": 10_000_000}
TARGETED_SIZES = "100", "10M"
AREA_TARGET, CURVE_TARGET = 20, 10
CURVES = "roc_curve", "precision_recall_curve", "det_curve", "confusion_matrix_at_thresholds"


def compare(row: str, name: str, target: int | None, arguments: Any, options: Any) -> None:
    ours, theirs = (partial(getattr(m, name), *arguments, **options) for m in (drop_in, metrics))
    ours()  # compile
    (our_time, found), (their_time, expected) = timed(ours), timed(theirs)
    for a, b in zip(*(r if isinstance(r, tuple) else [r] for r in (found, expected)), strict=True):
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-9, strict=True, err_msg=row)
    # `auc` does little but read its arguments, so show what reading them once costs.
    floor = {"x @ y": timed(lambda: np.dot(*arguments))[0]} if name == "auc" else None
    report(row, our_time, {"scikit-learn": their_time}, target, others=floor)


def cases(n: int) -> Iterator[tuple[str, str, Any, dict[str, Any]]]:
    """Yield a function's name, what sets the case apart, its arguments and its options."""
    y, s = scores(n)
    rows, rng = (y.astype(np.int64), s), np.random.default_rng(1)
    for name in ("roc_auc_score", "average_precision_score", *CURVES):
        yield name, "", rows, {}
    yield "auc", "", drop_in.roc_curve(*rows, drop_intermediate=False)[:2], {}
    weighted = {"sample_weight": rng.random(n)}
    yield "roc_auc_score", " weighted", rows, weighted
    yield "roc_curve", " weighted", rows, weighted
    yield "roc_auc_score", " max_fpr", rows, {"max_fpr": 0.1}
    # Three classes, with as many scores in all as the other cases have.
    classes = rng.integers(0, 3, max(n // 3, 100))
    odds = np.exp(rng.normal(size=(classes.size, 3)) + np.eye(3)[classes])
    rows = classes, odds / odds.sum(axis=1, keepdims=True)
    for how in ("ovr", "ovo"):
        yield "roc_auc_score", f" {how}", rows, {"multi_class": how}


def main() -> None:
    heading("The scikit-learn drop-in")
    for size, n in SIZES.items():
        for name, detail, arguments, options in cases(n):
            if wanted(row := f"{name}{detail}, {size}"):
                # The targets are for the functions as they are called without options.
                targeted = size in TARGETED_SIZES and not options
                target = CURVE_TARGET if name in CURVES else AREA_TARGET
                compare(row, name, target if targeted else None, arguments, options)


if __name__ == "__main__":
    main()
