"""scikit-learn's ranking functions under their own names and conventions, and a scorer.

>>> from rocsolid.sklearn import roc_auc_score
>>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
0.875
"""

from rocsolid.sklearn.areas import average_precision_score, roc_auc_score
from rocsolid.sklearn.curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from rocsolid.sklearn.scoring import Scorer, scorer

__all__ = [
    "Scorer",
    "auc",
    "average_precision_score",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
    "scorer",
]
