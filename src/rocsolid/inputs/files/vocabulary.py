"""What a column's name says about its role."""

import re

from rocsolid.inputs.names import folded


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TRUE = _set("true truth actual actuals gold gt groundtruth ytrue observed obs")
_TARGET = _set("y label labels target targets outcome diagnosis")
_CLASS = _set("class classes category response status event")
_FILLER = _set("ground test val valid validation binary value values standard")
_PREDICTED = _set(
    "pred preds predict predicted prediction predictions ypred yhat hat guess forecast decision "
    "output estimate estimated fitted model argmax"
)
_SCORE = _set("score scores yscore prob probs proba probability probabilities p logit logits risk")
_ID = _set("id ids idx index uid uuid key nr no num number row rowid unnamed mrn")
_BOOKKEEPING = _set(
    "patient subject participant customer user account case sample record fold repeat split "
    "seed epoch step year month week day date time timestamp weight weights w count n freq"
)
_TOTAL = _set(
    "total totals subtotal sum mean average avg all overall gesamt summe mittelwert totaal totale "
    "moyenne promedio"
)
_STATISTIC = _set("median min minimum max maximum sd std stdev count")


def words(name: str) -> list[str]:
    """Split a name at punctuation, digits and capitals.

    >>> words("yTrue_v2")
    ['y', 'true', 'v']
    """
    return re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def truth_rank(name: str) -> int:
    """Rank a name as that of the true class: 3 "y_true", 2 "label", 1 "class", else 0."""
    found = set(words(name))
    if not found <= _TRUE | _TARGET | _CLASS | _FILLER:
        return 0
    return 3 if found & _TRUE else 2 if found & _TARGET else 1 if found & _CLASS else 0


def names_prediction(name: str) -> bool:
    found = words(name)
    return any(word in _PREDICTED or word.startswith("predict") for word in found)


def names_score(name: str) -> bool:
    found = set(words(name))
    return bool(found & _SCORE) and found != {"p", "value"}


def names_bookkeeping(name: str) -> bool:
    """Say whether a name is that of an id, a fold, a time or a weight."""
    found = words(name)
    return bool(found) and (found[-1] in _ID or found[0] == "id" or set(found) <= _BOOKKEEPING)


def names_total(text: str) -> bool:
    """Say whether a cell marks a row of sums or means, as "Grand Total" does."""
    found = words(text[:40])
    return len(found) <= 2 and not _TOTAL.isdisjoint(found)


def names_summary(text: str) -> bool:
    return names_total(text) or folded(text) in _STATISTIC


def is_familiar(name: str) -> bool:
    """Say whether text is a usual name of a label or score column, and no usual value."""
    if folded(name) == "true" or len(name.strip()) < 2:
        return False
    return truth_rank(name) > 0 or folded(name) in _SCORE
