"""Rules against a search of every point in fractions, and thresholds that are locked and saved."""

import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.ranking import blocks

Y, S = [1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]
SAVED = Path(__file__).parents[1] / "data" / "thresholds" / "format-1.json"
OPTIMA = ["youden", "topleft", "f1", "accuracy", "mcc", "cost"]
BOUNDS = [
    "fpr<=0.25",
    "fpr<=0",
    "tpr>=0.6",
    "specificity>=0.8",
    "precision>=0.6",
    "alerts<=3",
    "alerts<=40%",
]


def best_by_search(points, rule, cost_fn, prevalence):
    p, n = points[-1][1:]
    points = [(None, 0, 0), *points]
    share = Fraction(str(prevalence)) if prevalence else Fraction(p) / (p + n)
    odds = Fraction(str(prevalence or 0.5))
    r = (1 - odds) / (cost_fn * odds)

    def merit(point):
        tpr, fpr = Fraction(point[1]) / p, Fraction(point[2]) / n
        tp, fp, fn, tn = tpr * share, fpr * (1 - share), (1 - tpr) * share, (1 - fpr) * (1 - share)
        margins, agreement = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn), tp * tn - fp * fn
        return {
            "youden": tpr + r * (1 - fpr),
            "topleft": -((1 - tpr) ** 2) - r * fpr**2,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "accuracy": tp + tn,
            "mcc": margins and agreement * abs(agreement) / margins,
            "cost": -fp - cost_fn * fn,
            "fpr<=0.25": fpr <= Fraction(1, 4) and (tpr, -fpr),
            "fpr<=0": fpr == 0 and (tpr, -fpr),
            "tpr>=0.6": tpr >= Fraction(3, 5) and (-fpr, tpr),
            "specificity>=0.8": 1 - fpr >= Fraction(4, 5) and (tpr, -fpr),
            "precision>=0.6": tp > 0 and tp / (tp + fp) >= Fraction(3, 5) and (tpr, -fpr),
            "alerts<=3": point[1] + point[2] <= 3 and (tpr, -fpr),
            "alerts<=40%": tp + fp <= Fraction(2, 5) and (tpr, -fpr),
        }[rule]

    adds_positives = [b for a, b in zip([(None, -1), *points], points, strict=False) if b[1] > a[1]]
    merits = {point[0]: m for point in adds_positives if (m := merit(point)) is not False}
    return [threshold for threshold, m in merits.items() if m == max(merits.values())]


@pytest.mark.parametrize("rule", OPTIMA + BOUNDS)
@settings(max_examples=40)
@given(
    oracle.samples(),
    st.booleans(),
    st.sampled_from([1, 3]),
    st.sampled_from([None, 0.1]),
    st.data(),
)
def test_rule_and_its_predictions(tmp_path_factory, rule, sample, lower, cost_fn, prevalence, data):
    labels, scores = sample
    kind = data.draw(st.sampled_from([None, "count", "sample_weight"]))
    weights = np.array([data.draw(st.integers(1, 3)) if kind else 1 for _ in scores])
    expected = best_by_search(
        oracle.points(labels, scores, weights, lower), rule, cost_fn, prevalence
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "STRETCH", 4)
        result = rs.roc(labels, scores, lower=lower, **({kind: weights} if kind else {}))
        if not expected:
            with pytest.raises(rs.InputError, match="highest precision attainable"):
                result.threshold(rule, cost_fn=cost_fn, prevalence=prevalence)
            return
        chosen = result.threshold(rule, cost_fn=cost_fn, prevalence=prevalence)
    assert list(chosen.ties) == expected
    chosen.save(path := tmp_path_factory.getbasetemp() / "rule.json")
    loaded = rs.Threshold.load(path)
    assert loaded == chosen
    called = loaded.predict(scores)
    counts = [weights[called & labels].sum(), weights[called & ~labels].sum()]
    for table in (result.at(loaded), result.at(rule, cost_fn=cost_fn, prevalence=prevalence)):
        assert table["value"][1:3].to_list() == counts
        assert "same rows" in table["note"][0]


def test_near_ties_among_huge_counts_are_settled_exactly():
    counts = [10**13 + 1, 10**13, 10**13, 10**13 - 1]
    points = oracle.points([1, 0, 1, 0], [4, 3, 2, 1], counts)
    for rule in OPTIMA:
        chosen = rs.roc([1, 0, 1, 0], [4, 3, 2, 1], count=counts).threshold(rule)
        assert list(chosen.ties) == best_by_search(points, rule, 1, None)


@given(
    oracle.samples(),
    st.booleans(),
    st.floats(allow_nan=False) | st.integers(-(2**65), 2**65) | st.just(0.7),
)
def test_a_number_is_compared_exactly(sample, lower, value):
    labels, scores = sample
    called = [s <= value if lower else s >= value for s in scores.tolist()]
    result = rs.roc(labels, scores, lower=lower)
    assert result.threshold(value).predict(scores).tolist() == called
    assert result.summary(f"alerts@{value!r}")["value"][0] == sum(called)


def test_float32_is_not_rounded_up_to_the_threshold():
    assert rs.roc([1, 0], np.float32([0.7, 0.1])).at(0.7)["value"][1] == 0


def test_an_unmet_bound_names_the_nearest_value_and_keeps_a_groups_row():
    with pytest.raises(rs.InputError, match=r"0\.5"):
        rs.roc([0, 1], [2, 1]).summary("tpr@precision>=0.9")
    table = rs.roc([0, 1, 0, 1], [2, 1, 1, 2], by=list("aabb")).at("precision>=0.9")
    assert table.filter(metric="tpr").select("value", "note").rows() == [
        (None, "Undefined: no threshold meets precision>=0.9."),
        (1, None),
    ]


def test_each_group_gets_its_own_threshold():
    labels, scores = oracle.binormal(300)
    by = np.arange(300) % 3
    for rule in OPTIMA + BOUNDS:
        table = rs.roc(labels, scores, by=by).at(rule)
        for group in range(3):
            alone = rs.roc(labels[by == group], scores[by == group]).at(rule)
            assert table.filter(group=group).drop("group").equals(alone)


@pytest.mark.parametrize("prevalence", [0.002, 0.4])
def test_rules_on_many_rows_match_the_curve(prevalence):
    labels, scores = oracle.binormal(200_000, prevalence)
    curve = rs.roc(labels, scores).curve()
    best = curve[int((curve["tpr"] - curve["fpr"]).arg_max())]
    assert rs.roc(labels, scores).at("youden")["value"][:3].to_list() == list(best.row(0)[1:4])
    assert (
        rs.roc(labels, scores).summary("tpr@fpr<=0.01", method="none")["value"][0]
        == curve.filter(curve["fpr"] <= 0.01)["tpr"].max()
    )


def test_rates_and_their_intervals():
    # tp 81, fn 182: Newcombe (1998) gives 0.2553 to 0.3662 for 81/263.
    result = rs.roc([1, 1, 0, 0], [1, 0, 1, 0], count=[81, 182, 15, 133])
    rows = {
        row[0]: row[1:]
        for row in result.at(1, cost_fn=2).select("metric", "value", "low", "high").rows()
    }
    assert rows["tpr"] == pytest.approx((81 / 263, 0.2553, 0.3662), abs=5e-5)
    assert rows["fpr"] == pytest.approx((15 / 148, 0.0624, 0.1605), abs=5e-5)
    ratio, spread = (81 / 263) / (15 / 148), math.sqrt(1 / 81 - 1 / 263 + 1 / 15 - 1 / 148)
    assert rows["lr_plus"] == pytest.approx(
        [ratio * math.exp(k * 1.959964 * spread) for k in (0, -1, 1)]
    )
    assert rows["mcc"][0] == pytest.approx(
        np.corrcoef(*np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [81, 182, 15, 133], 1))[0, 1]
    )
    assert (rows["f1"][0], rows["npv"][0], rows["cost"][0]) == (162 / 359, 133 / 315, 15 + 2 * 182)
    precision = (
        result.at(1, prevalence=0.05).filter(metric="precision").select("value", "low", "high")
    )
    assert precision.row(0) == pytest.approx([lr / (lr + 19) for lr in rows["lr_plus"]])


def test_youdens_interval_is_newcombes_for_a_difference():
    # Newcombe (1998), method 10: 56/70 - 48/80 lies within 0.0524 to 0.3339.
    table = rs.roc([1, 1, 0, 0], [1, 0, 1, 0], count=[56, 14, 48, 32]).at(1).filter(metric="youden")
    assert table.select("low", "high").row(0) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_a_locked_threshold_checks_its_new_rows():
    chosen = pickle.loads(pickle.dumps(rs.roc(Y, S).threshold("youden")))
    assert rs.roc([*Y, 0], [*S, 0.1]).at(chosen)["note"][0] is None
    for other, message in (
        ({"lower": True}, "higher scores"),
        ({"pos_label": 0}, "positive class"),
    ):
        with pytest.raises(rs.InputError, match=message):
            rs.roc(Y, S, **other).at(chosen)
    with pytest.raises(rs.InputError, match=r"missing.*row 1"):
        chosen.predict([0.5, np.nan])


def test_a_file_of_format_1_opens_whole():
    saved = rs.Threshold.load(SAVED)
    assert (saved.value, saved.lower, saved.rule, saved.ties, saved.pos_label) == (
        0.6,
        False,
        "youden",
        (0.6,),
        1,
    )
    assert (saved.rates["tp"], saved.rates["fpr"], saved.quartiles) == (3, 1 / 3, (0.55, 0.7, 0.8))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:50], "damaged.*not JSON"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[]", "not a saved threshold"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer.*Upgrade"),
        (lambda text: text.replace('"value": 0.6', '"value": NaN'), "'value'"),
        (lambda text: text.replace('"lower": false', '"lower": "false"'), "'lower'"),
    ],
)
def test_a_damaged_or_newer_file(tmp_path, change, message):
    (path := tmp_path / "rule.json").write_text(change(SAVED.read_text()))
    with pytest.raises(rs.InputError, match=message):
        rs.Threshold.load(path)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers(-(10**400), 10**400)
    | st.sampled_from(["inf", "x"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["tp", "x"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(
    st.sampled_from(
        [
            "value",
            "ties",
            "rates",
            "quartiles",
            "rule",
            "pos_label",
            "cost_fp",
            "prevalence",
            "format",
        ]
    ),
    JSON,
)
def test_any_edit_of_a_saved_file_is_applied_or_refused(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "edited.json"
    path.write_text(json.dumps(json.loads(SAVED.read_text()) | {key: value}))
    try:
        loaded = rs.Threshold.load(path)
        alerts = rs.roc(Y, S).at(loaded)["value"][5]
    except rs.InputError:
        return
    assert alerts == loaded.predict(S).sum()


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "rule.json").write_text("old")
    chosen = rs.roc(Y, S).threshold("youden")
    with pytest.raises(rs.InputError, match="Cannot write"):
        chosen.save(tmp_path / "absent" / "rule.json")

    def fill_the_disk(draft, text, **_):
        draft.write_bytes(text[:9].encode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(rs.InputError, match="No space"):
        chosen.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
