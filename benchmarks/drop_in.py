"""Each function of `rocsolid.sklearn` beside scikit-learn's."""

from functools import partial

import numpy as np
from harness import heading, report, scores, timed, wanted
from sklearn import metrics

from rocsolid import sklearn as drop_in

TARGETS = {
    "roc_auc_score": 20,
    "average_precision_score": 20,
    "auc": 20,
    "roc_curve": 10,
    "precision_recall_curve": 10,
    "det_curve": 10,
    "confusion_matrix_at_thresholds": 10,
}


def compare(row: str, name: str, arguments: tuple[np.ndarray, np.ndarray]) -> None:
    ours, theirs = (partial(getattr(module, name), *arguments) for module in (drop_in, metrics))
    ours()  # compile
    (our_time, found), (their_time, expected) = timed(ours, 1.0), timed(theirs)
    for a, b in zip(*(r if isinstance(r, tuple) else [r] for r in (found, expected)), strict=True):
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-9, strict=True, err_msg=row)
    # `auc` does little but read its arguments, so show what reading them once costs.
    floor = {"x @ y": timed(lambda: np.dot(*arguments))[0]} if name == "auc" else None
    report(row, our_time, {"scikit-learn": their_time}, TARGETS[name], others=floor)


def main() -> None:
    heading("The scikit-learn drop-in")
    for n, size in ((100, "100"), (10_000_000, "10M")):
        y, s = scores(n)
        y = y.astype(np.int64)
        for name in TARGETS:
            if wanted(row := f"{name}, {size}"):
                curve = name == "auc" and drop_in.roc_curve(y, s, drop_intermediate=False)[:2]
                compare(row, name, curve or (y, s))


if __name__ == "__main__":
    main()
