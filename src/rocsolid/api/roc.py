"""`roc()`: from the user's data to an analysis."""

from collections.abc import Sequence
from typing import Any

from rocsolid.api.analysis import Analysis
from rocsolid.engines.budget import exceeded_budget, parse_memory
from rocsolid.inference.curves import Study
from rocsolid.inputs.arguments import Request, as_file_table, from_arrays, from_file, from_table
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import library_of


def roc(
    y_true: Any,
    y_score: Any,
    data: Any = None,
    *,
    pos_label: Any = None,
    lower: bool | str | Sequence[str] = False,
    sample_weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    by: Any = None,
    classes: Sequence[Any] | None = None,
    nan_policy: str = "raise",
    memory: int | str | None = None,
) -> Analysis:
    """Analyse how well scores rank the labels.

    Parameters
    ----------
    y_true : array_like or str
        Labels: two classes, one of several classes, or a 0/1 matrix of several labels.
    y_score : array_like, dict, str or list of str
        One score, several as ``{"name": scores}``, or a matrix with a column for each class.
    data : frame, path or glob, optional
        With it, each of the array arguments may be a column's name.
    pos_label : optional
        The positive label. It may be left out for 0/1, -1/+1, true/false, yes/no and
        positive/negative.
    lower : bool or list of str
        True if a lower score means positive, or the names of the scores for which it does.
    sample_weight : array_like or str, optional
        Sampling weights. Their scale changes no rate or interval.
    count : array_like or str, optional
        How many times each row occurs.
    cluster : array_like or str, optional
        An id shared by rows that are not independent: a patient, a user.
    by : array_like, str or list, optional
        Groups, months or folds. Several are crossed.
    classes : list, optional
        The class of each column of a score matrix.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value, or to leave them out and say so.
    memory : int or str, optional
        Bytes, or a size such as "2GB". Files that need more are ranked in slices on disk; the
        default is half of the free memory. On Dask or Spark it is for each task.

    Raises
    ------
    InputError
        If the input has no right answer. The message names the cause and the fix.

    Examples
    --------
    >>> roc(["well", "well", "ill", "ill"], [0.1, 0.4, 0.4, 0.8], pos_label="ill").auc
    0.875
    """
    request = Request(
        y_true, y_score, pos_label, lower, sample_weight, count, cluster, by, classes, nan_policy
    )
    budget = parse_memory(memory)
    if library_of(data) in ("dask", "pyspark"):
        from rocsolid.engines.clusters import cluster_study

        return Analysis(cluster_study(request, data, budget))
    table = None if data is None else as_file_table(data)
    if table is not None:
        if exceeded := exceeded_budget(request, table.estimated_rows, budget):
            from rocsolid.engines.on_disk import file_study

            if study := file_study(request, table, exceeded):
                return Analysis(study, table)
        columns = from_file(request, table)
    else:
        columns = from_arrays(request) if data is None else from_table(request, data)
    return Analysis(Study.of(checked(columns, request)), table)
