"""Any metric as the `scoring` of `cross_validate`, `GridSearchCV` and their kin."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rocsolid.errors import InputError, listed
from rocsolid.inference import averages
from rocsolid.inference.curves import Study
from rocsolid.inference.results import Options
from rocsolid.inputs.arguments import Columns, Request
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import as_column
from rocsolid.inputs.labels import positive_index
from rocsolid.measures.metrics import Metric, parse_metric
from rocsolid.measures.rates import Setting
from rocsolid.sklearn.conventions import check_option, warn_undefined

_RESPONSES = "decision_function", "predict_proba", "predict", None
#: The metrics that come out the same whichever class is called positive.
_SYMMETRIC = "auc", "gini", "ks", "eer", "log_loss", "brier"


def scorer(
    metric: str,
    *,
    pos_label: Any = None,
    average: str | None = None,
    response_method: str | None = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    prevalence: float | None = None,
) -> "Scorer":
    """Return a picklable scorer. Higher is better, so losses and error rates are negated.

    Parameters
    ----------
    metric : str
        Such as "auc", "spauc@fpr=0:0.1" or "tpr@fpr<=0.01".
    pos_label : optional
        The positive class, where the metric depends on it and the labels do not make it obvious.
    average : str, optional
        For several classes, a `how` of `Analysis.average`. By default "macro", or "multiclass"
        for log_loss and brier.
    response_method : {"decision_function", "predict_proba", "predict"}, optional
        By default `predict_proba` for losses, fixed thresholds and several classes, and otherwise
        `decision_function`; or the other one, if the estimator lacks it and it can serve.
    cost_fp, cost_fn, prevalence
        For `rate@rule` metrics, as in `Analysis.threshold`.

    Examples
    --------
    >>> scorer("tpr@fpr<=0.01")
    scorer('tpr@fpr<=0.01')
    """
    setting = Setting(cost_fp, cost_fn, prevalence)
    check_option(average, "average", (*averages.HOW, None))
    check_option(response_method, "response_method", _RESPONSES)
    return Scorer(parse_metric(metric, setting).name, pos_label, average, response_method, setting)


@dataclass(eq=False)
class Scorer:
    """What `scorer` returns: call it with a fitted estimator, features and labels."""

    metric: str
    pos_label: Any
    average: str | None
    response_method: str | None
    setting: Setting
    _weight_request: bool | str | None = field(default=None, init=False)

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        study = self._study(estimator, X, y_true, sample_weight)
        (curves,) = study.curves
        metric = parse_metric(self.metric, self.setting, curves.unit)
        if study.classes is None:
            value = metric.measure(curves.ranking(metric.detail))[0]
        else:
            one_class_a_row = study.sample is not None and study.sample.class_of_row is not None
            how = self.average or ("multiclass" if metric.loss and one_class_a_row else "macro")
            mean = averages.average(study, curves, metric, how, Options("none"))
            value = mean.estimate.value[0]
            if mean.left_out.any():
                warn_undefined(f"{self.metric} is undefined for some classes, which are left out.")
        if np.isnan(value):
            warn_undefined(
                f"{self.metric} is undefined on these rows, as when a class is absent or no "
                "threshold meets the rule. It is given as NaN."
            )
        return float(value if metric.higher_is_better else -value)

    def _study(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any) -> Study:
        metric, labels = parse_metric(self.metric), as_column(y_true, "y_true")
        classes = None if labels.values.ndim == 2 else getattr(estimator, "classes_", None)
        classes = None if classes is None else np.asarray(classes).tolist()
        method = self._method(estimator, metric, labels.values.ndim == 2 or len(classes or ()) > 2)
        response, pos_label = getattr(estimator, method)(X), self.pos_label
        if labels.values.ndim == 2 and isinstance(response, list):  # a matrix for each label
            own = zip(response, estimator.classes_, strict=True)
            response = np.stack([part @ np.equal(names, 1) for part, names in own], axis=1)
        scores = as_column(response, f"The result of {method}")
        if classes is not None and len(classes) <= 2:
            if len(classes) < 2:
                raise InputError(f"The estimator was fitted on one class, {listed(classes)}.")
            either = pos_label is None and self.metric in _SYMMETRIC
            at = 1 if either else positive_index(classes, pos_label, "y_true")
            values, pos_label, classes = scores.values, classes[at], None
            if values.ndim == 2:
                values = values[:, at]
            elif at == 0:  # a single column speaks for the second class
                values = (method == "predict_proba") - values.astype(float)
            scores = as_column(values, scores.name)
        weight = None if sample_weight is None else as_column(sample_weight, "sample_weight")
        columns = Columns(labels, {"score": scores}, weight, classes=classes)
        return Study.of(checked(columns, Request(None, None, pos_label), own=False, both=False))

    def _method(self, estimator: Any, metric: Metric, several: bool) -> str:
        methods = ["decision_function", "predict_proba"]
        if several or (metric.rule is not None and metric.rule.kind == "fixed"):
            methods.reverse()
        if self.response_method or metric.loss:
            methods = [self.response_method or "predict_proba"]
        if found := [method for method in methods if hasattr(estimator, method)]:
            return found[0]
        raise InputError(
            f"{type(estimator).__name__} has no {' or '.join(methods)}, which {self.metric} needs. "
            "Use another estimator, or name its method with response_method."
        )

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Ask for weights, or for the metadata of this name, under metadata routing."""
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn, which is the only caller, whether to pass weights."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search with several scorers asks each of them this."""
        return True

    def __repr__(self) -> str:
        return f"scorer({self.metric!r})"
