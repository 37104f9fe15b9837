"""Sentences about the data that a reader of the numbers should know."""

import numpy as np

from rocsolid.errors import counted, listed, option, shown
from rocsolid.inference.curves import Curves, Study
from rocsolid.measures import areas
from rocsolid.measures.extremes import extremes
from rocsolid.ranking.blocks import NEG, POS, Detail

_FEW_ROWS = 10
_SATURATED_SHARE = 0.05


def notes_on(study: Study) -> list[str]:
    notes = []
    if study.omitted:
        notes.append(f"{counted(study.omitted, 'row')} omitted for missing values.")
    if study.weightless:
        notes.append(f"{counted(study.weightless, 'row')} of weight 0 left out.")
    for curves in study.curves:
        # Asking for every score first spares a second sort.
        own = _on_scores(curves) if study.classes is None else []
        own = [*_on_rows(study, curves), *_on_direction(curves), *own]
        notes += [
            f"{shown(curves.name)}: {note}" if len(study.curves) > 1 else note for note in own
        ]
    return notes


def absent_classes(study: Study, curves: Curves) -> str:
    """Name the classes that have a score column but no rows, if there are any."""
    if study.classes is None:
        return ""
    rows = curves.counts()[POS].reshape(study.n_classes, -1).sum(axis=1)
    absent = [name for name, count in zip(study.classes, rows, strict=True) if count == 0]
    if len(absent) > 1:
        return f"Classes {listed(absent)} have no rows"
    return f"Class {listed(absent)} has no rows" if absent else ""


def _on_rows(study: Study, curves: Curves) -> list[str]:
    notes, counts = [], curves.counts()
    if curves.omitted:
        notes.append(f"{counted(curves.omitted, 'row')} omitted for a missing score.")
    if absent := absent_classes(study, curves):
        notes.append(f"{absent}: undefined, and left out of the mean.")
    fewest, total = counts.min(axis=0), f"of {counted(curves.n_segments, 'curve')}"
    if (undefined := np.count_nonzero(fewest == 0)) and (study.groups or study.classes is None):
        notes.append(f"{undefined:,} {total} undefined, for lack of one class.")
    few = np.count_nonzero((fewest > 0) & (fewest < _FEW_ROWS))
    if few and curves.n_segments > 1:
        notes.append(
            f"{few:,} {total} with under {_FEW_ROWS} rows in a class: those are very unsure."
        )
    elif few:
        label, noun = (POS, "positive") if counts[POS, 0] <= counts[NEG, 0] else (NEG, "negative")
        effect = "there is no DeLong variance" if fewest[0] == 1 else "the results are very unsure"
        notes.append(f"Only {counted(counts[label, 0], noun)}: {effect}.")
    return notes


def _on_direction(curves: Curves) -> list[str]:
    below = np.count_nonzero(areas.auc(curves.ranking(Detail.RUNS)) < 0.5)
    where = f" on {below:,} of {counted(curves.n_segments, 'curve')}" * (curves.n_segments > 1)
    note = (
        f"AUC is below 0.5{where}. Nothing was flipped: check the positive class "
        f"({option('pos_label')}) and the score direction ({option('lower=True')})."
    )
    return [note] if below else []


def _on_scores(curves: Curves) -> list[str]:
    ranking = curves.ranking(Detail.SCORES)
    total = float(ranking.totals.sum())
    if total == 0 or curves.nearest is not None:
        return []
    ends, notes = extremes(ranking), []
    if ends.distinct == 1:
        notes.append("All scores on a curve are equal, so they rank nothing.")
    elif ends.distinct == 2 and curves.counts().sum(axis=0).max() > 2:
        notes.append(
            "There are only 2 distinct scores, as from hard 0/1 predictions, so AUC is just the "
            "balanced accuracy. Pass probabilities or margins to get a curve."
        )
    hard = ends.distinct <= 2 and ends.scores.tolist() == [0, 1]
    if ends.scores.dtype.kind == "f" and ends.scores[0] >= 0 and ends.scores[1] <= 1 and not hard:
        for score, mass, edge in zip(ends.scores, ends.masses, (0.0, 1.0), strict=True):
            if (
                score == edge
                and mass / total >= _SATURATED_SHARE
                and (mass > 1 or not ranking.whole)
            ):
                many = (
                    f"{int(mass):,} of {int(total):,} scores are"
                    if ranking.whole
                    else f"{mass / total:.0%} of the weight is at"
                )
                notes.append(
                    f"{many} exactly {edge}. If a sigmoid or rounding made them so, their order "
                    "is lost: pass logits instead."
                )
    return notes
