"""Exact ROC and AUC analysis."""

from rocsolid.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError"]
