"""Choose the engine for a distributed frame."""

from typing import Any

from rocsolid.engines.study import sliced_study
from rocsolid.errors import InputError
from rocsolid.inference.curves import Study
from rocsolid.inputs.arguments import Request
from rocsolid.inputs.columns import library_of

_TASK_BYTES = 512 * 10**6


def cluster_study(request: Request, frame: Any, budget: int | None) -> Study:
    """Rank a Dask or Spark frame where it is, with `budget` bytes for each task."""
    kind = type(frame)
    if hasattr(kind, "mapInArrow"):
        from rocsolid.engines.on_spark import OnSpark

        return sliced_study(OnSpark(request, frame), budget or _TASK_BYTES)
    if library_of(frame) == "dask" and getattr(frame, "ndim", 0) == 2 and hasattr(kind, "columns"):
        from rocsolid.engines.on_dask import OnDask

        return sliced_study(OnDask(request, frame), budget or _TASK_BYTES)
    raise InputError(
        f"data is a {library_of(frame)} {kind.__name__}. Pass a DataFrame that has the label and "
        "score columns." + " Convert this one with .to_spark()." * hasattr(kind, "to_spark")
    )
