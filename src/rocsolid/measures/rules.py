"""The rules that choose a threshold, as users write them."""

import math
import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from rocsolid.errors import InputError, shown
from rocsolid.measures.rates import SYNONYMS

OPTIMA = "youden", "topleft", "f1", "accuracy", "mcc", "cost"
BOUNDS = {"fpr": "<=", "tpr": ">=", "specificity": ">=", "precision": ">=", "alerts": "<="}
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?"
_LONGEST = 200


@dataclass(frozen=True, slots=True)
class Rule:
    """A rule. `kind` is an optimum, a bounded rate, "alert_share", or "fixed" for a number.

    A fixed rule's `value` is None where it calls nothing.
    """

    text: str
    kind: str
    value: float | None = None


def tidy(text: str) -> str:
    """Return a metric or rule without capitals, or spaces around its signs."""
    spelt = text[: _LONGEST + 1].strip().lower().replace("\u2264", "<=").replace("\u2265", ">=")
    return re.sub(r"\s*([@<>=:%])\s*", r"\1", spelt) if len(text) <= _LONGEST else "?"


def share(number: str, percent: str) -> float:
    """Return the float nearest to a number or a percentage as typed."""
    mantissa, _, exponent = number.partition("e")
    return float(f"{mantissa}e{int(exponent or 0) - 2 * bool(percent)}")


def parse_rule(rule: Any) -> Rule:
    """Read a number, an optimum such as 'youden', or a bound such as 'fpr<=0.01'."""
    if isinstance(rule, Real) and not isinstance(rule, bool) and rule == rule:
        value = int(rule) if isinstance(rule, Integral) else float(rule)
        return Rule(repr(value), "fixed", value)
    text = tidy(rule) if isinstance(rule, str) else ""
    if text in OPTIMA:
        return Rule(text, text)
    if re.fullmatch(rf"{NUMBER}|[-+]?inf(inity)?", text):
        return Rule(text, "fixed", int(text) if text.lstrip("+-").isdigit() else float(text))
    bound = re.fullmatch(rf"([a-z]+)(<=|>=)({NUMBER})(%?)", text)
    if not bound or BOUNDS.get(kind := SYNONYMS.get(bound[1], bound[1])) != bound[2]:
        raise InputError(
            f"{shown(rule)} is not a threshold rule. Use a number, {', '.join(OPTIMA)}, or a "
            "bound: fpr<=0.01, tpr>=0.9, specificity>=0.9, precision>=0.8, alerts<=800, alerts<=5%."
        )
    value = share(bound[3], bound[4])
    most = math.inf if kind == "alerts" and not bound[4] else 1
    if not 0 <= value <= most:
        nearest = "below 0" if value < 0 else "above 1 (100%)"
        raise InputError(
            f"No threshold fits {shown(rule)}: {kind} cannot be {nearest}, the nearest value "
            "attainable. Write a share as 0.05 or 5%."
        )
    return Rule(text, "alert_share" if kind == "alerts" and bound[4] else kind, value)
