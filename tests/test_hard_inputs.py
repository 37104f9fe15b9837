"""Inputs of the kinds that other ROC tools get wrong."""

import re
from fractions import Fraction

import numpy as np
import oracle
import pandas as pd
import pytest

import rocsolid as rs

CASES = {case["name"]: case for case in oracle.reference("hard-inputs.json")}
#: How this package words each fact that a message must give, where it is not word for word.
WORDING = {
    "the label found (0)": "label 0",
    "row count (5)": "5 rows",
    "the option that picks the positive class": "pos_label",
    "three labels: 0, 1, 255": "three labels.*0, 1, 255",
    "AUC below 0.5": "AUC is below 0.5",
    "check the positive class or the score direction": "check the positive class.*score direction",
    "count (1)": "in 1 row",
    "convert to numbers": "convert it to numbers",
    "the indexes differ": "indexes .* differ",
    "how to align or go by position": r"align.*\.loc.*by position.*to_numpy",
    "class 1 has no rows": "class 1 has no rows",
}


def argument(case, name):
    dtype, options = case["dtype"].get(name, "float64"), case.get("options", {})
    if dtype.startswith("pandas:"):
        index = options.get("index_true" if name == "y_true" else "index_score")
        return pd.Series(case[name], dtype=dtype.removeprefix("pandas:"), index=index)
    values = np.repeat(np.array(case[name], dtype), case.get("repeat", 1), axis=0)
    return (
        np.ma.array(values, mask=options["mask"])
        if name == "y_score" and "mask" in options
        else values
    )


def arguments(case):
    options = {"pos_label": case.get("positive"), "sample_weight": case.get("sample_weight")}
    return (argument(case, "y_true"), argument(case, "y_score")), options


def assert_names(text, facts):
    for fact in facts:
        assert re.search(WORDING.get(fact, re.escape(fact)), text, re.IGNORECASE), (fact, text)


def assert_areas(expected, args, options):
    summary = rs.roc(*args, **options).summary("auc", "ap")["value"]
    auc, precision = (float(Fraction(expected[name])) for name in ("auc", "average_precision"))
    slack = 0 if options["sample_weight"] is None else 1e-15
    assert [rs.auc(*args, **options), summary[0]] == pytest.approx([auc] * 2, abs=slack, rel=0)
    assert [rs.average_precision(*args, **options), summary[1]] == pytest.approx(
        [precision] * 2, abs=1e-15
    )


def cases(test):
    return pytest.mark.parametrize(
        "case", [c for c in CASES.values() if test(c)], ids=lambda c: c["name"]
    )


@cases(lambda case: "auc" in case["expected"] and case["kind"] != "multiclass")
def test_areas(case):
    assert_areas(case["expected"], *arguments(case))


@cases(lambda case: "error" in case["expected"])
@pytest.mark.parametrize("call", ["auc", "average_precision", "roc"])
def test_refusals(case, call):
    args, options = arguments(case)
    with pytest.raises(rs.InputError) as refusal:
        getattr(rs, call)(*args, **options)
    assert_names(str(refusal.value), case["expected"]["error"]["must_name"])


@cases(lambda case: "if_dropped_on_request" in case["expected"])
def test_omitting_on_request(case):
    args, options = arguments(case)
    assert_areas(case["expected"]["if_dropped_on_request"], args, options | {"nan_policy": "omit"})
    assert "1 row omitted" in rs.roc(*args, nan_policy="omit").notes[0]


def test_both_fixes_for_differing_indexes():
    (y_true, y_score), _ = arguments(CASES["pandas_index_misaligned"])
    assert rs.auc(y_true, y_score.loc[y_true.index]) == 7 / 8
    assert rs.auc(y_true, y_score.to_numpy()) == 1 / 8


@cases(lambda case: case["kind"] in ("direction", "saturation", "hard labels", "control"))
def test_notes(case):
    notes = [note for note in rs.roc(*arguments(case)[0]).notes if "very unsure" not in note]
    facts = case["expected"].get("note_must_name", [])
    assert_names(" ".join(notes), facts)
    assert bool(notes) == bool(facts)


@cases(lambda case: case["kind"] == "partial AUC")
def test_partial_areas(case):
    found = rs.roc(*arguments(case)[0]).summary("pauc@fpr=0:0.25", "spauc@fpr=0:25%")["value"]
    expected = [
        float(Fraction(case["expected"][f"partial_auc_{kind}"])) for kind in ("raw", "mcclish")
    ]
    assert found.to_list() == pytest.approx(expected, abs=1e-15)


@cases(lambda case: case.get("options", {}).get("task") == "ci")
def test_delong_intervals(case):
    result, expected = rs.roc(*arguments(case)[0]), case["expected"]
    found = result.summary("auc").row(0, named=True)
    if expected["delong_variance"] is None:
        assert found["se"] is found["low"] is None
        assert_names(found["note"], expected["note_must_name"])
        assert_names(" ".join(result.notes), expected["note_must_name"])
        return
    assert found["se"] ** 2 == pytest.approx(
        float(Fraction(expected["delong_variance"])), abs=1e-15
    )
    assert 0 < found["low"] < found["high"] <= 1
    if "wald_ci95_unclipped" in expected:
        wald = result.summary("auc", method="wald").select("low", "high").row(0)
        assert wald == pytest.approx((expected["wald_ci95_unclipped"][0], 1))


@cases(lambda case: case.get("options", {}).get("task") == "compare")
def test_comparisons(case):
    expected = case["expected"]
    found = (
        rs.roc(case["y_true"], {"a": case["y_score"], "b": case["y_score_b"]})
        .compare()
        .row(0, named=True)
    )
    assert found["difference"] == float(Fraction(expected["auc"]) - Fraction(expected["auc_b"]))
    assert found["se"] ** 2 == pytest.approx(
        float(Fraction(expected["variance_of_difference"])), abs=1e-15
    )
    assert found["p"] == pytest.approx(expected["p_two_sided"])
    assert_names(found["note"] or "", expected.get("note_must_name", []))


@cases(lambda case: case["kind"] == "cutpoint")
def test_youden(case):
    result, expected = rs.roc(*arguments(case)[0]), case["expected"]
    chosen = result.threshold("youden")
    assert chosen.rates["youden"] == float(Fraction(expected["youden_j"]))
    assert list(chosen.ties) == expected.get("youden_thresholds_ge", [None, 0.6, 0.2])
    for note in (chosen.note, result.at("youden")["note"][0]):
        assert_names(note, expected.get("note_must_name", ["equally good"]))


@cases(lambda case: case["kind"] == "multiclass")
def test_multiclass(case):
    expected = case["expected"]
    result = rs.roc(*arguments(case)[0], classes=case["options"]["labels"])
    per_class = {
        str(name): value for name, value in result.summary("auc").select("class", "value").rows()
    }
    assert per_class == {k: v and float(Fraction(v)) for k, v in expected["per_class_auc"].items()}
    macro = result.average("auc", "ap")
    found = [*macro["value"], result.average(how="ovo")["value"][0]]
    exact = [Fraction(expected[name]) for name in ("auc", "average_precision", "auc_ovo_hand_till")]
    assert found == pytest.approx(list(map(float, exact)), abs=1e-14)
    for text in (macro["note"][0] or "", " ".join(result.notes)):
        assert_names(text, expected.get("note_must_name", []))
