"""Exact ROC and AUC analysis.

>>> import rocsolid as rs
>>> rs.auc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
0.875
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rocsolid.errors import InputError

if TYPE_CHECKING:
    from rocsolid.api.accumulator import Accumulator
    from rocsolid.api.analysis import Analysis
    from rocsolid.api.roc import roc
    from rocsolid.api.scalars import auc, average_precision
    from rocsolid.api.threshold import Threshold
    from rocsolid.inference.planning import power, sample_size
    from rocsolid.measures.smooth import from_distributions

__version__ = "0.1.0"
__all__ = [
    "Accumulator",
    "Analysis",
    "InputError",
    "Threshold",
    "auc",
    "average_precision",
    "from_distributions",
    "power",
    "roc",
    "sample_size",
]

# Each name is imported on first use, so that importing the package loads neither Numba nor Polars.
_HOMES = {
    "Accumulator": "api.accumulator",
    "Analysis": "api.analysis",
    "Threshold": "api.threshold",
    "auc": "api.scalars",
    "average_precision": "api.scalars",
    "from_distributions": "measures.smooth",
    "power": "inference.planning",
    "roc": "api.roc",
    "sample_size": "inference.planning",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'rocsolid' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"rocsolid.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
