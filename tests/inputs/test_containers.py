"""Inputs as people have them give the same result as plain arrays."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocsolid as rs

Y, S, AUC = [1, 0, 1, 1, 0, 0], [9, 8, 7, 6, 5, 4], 7 / 9
WORDS = ["ill" if y else "well" for y in Y]

SCORES = {
    **{
        code: lambda s, code=code: np.array(s, code)
        for code in [*oracle.DTYPES, "g", ">f8", ">i4", "O"]
    },
    **{
        kind: lambda s, kind=kind: pd.Series(s, dtype=kind)
        for kind in [
            "Int8",
            "UInt64",
            "Float32",
            "category",
            "object",
            "double[pyarrow]",
            "Sparse[float]",
        ]
    },
    **{
        str(kind): lambda s, kind=kind: pl.Series(s).cast(kind)
        for kind in [pl.Int16, pl.Float32, pl.Int128, pl.Decimal(5, 2)]
    },
    "tuple": tuple,
    "pandas index": pd.Index,
    "pandas frame": lambda s: pd.DataFrame({"p": s}),
    "polars frame": lambda s: pl.DataFrame({"p": s}),
    "arrow": pa.array,
    "arrow chunks": lambda s: pa.chunked_array([s[:2], s[2:]], pa.float32()),
    "column": lambda s: np.array(s)[:, None],
    "nested list": lambda s: [[v] for v in s],
    "reversed view": lambda s: np.array(s[::-1], float)[::-1],
    "unmasked": np.ma.array,
    "decimals": lambda s: [Decimal(v) / 10 for v in s],
    "fine fractions": lambda s: [1 + Fraction(v, 10**30) for v in s],
    "fine long doubles": lambda s: 1 + np.array(s, "g") * np.finfo("g").eps,
    "huge integers": lambda s: [10**400 + v for v in s],
    "integers past 2**63 beside a negative": lambda s: [-1 if v == 4 else 2**63 + v for v in s],
    "large integers beside a float": lambda s: [0.5 if v == 4 else 2**60 + v for v in s],
    "nullable large integers": lambda s: pd.Series([2**60 + v for v in s], dtype="Int64"),
    "predict_proba": lambda s: np.array([[1 - v / 10, v / 10] for v in s]),
    "predict_log_proba": lambda s: np.log([[1 - v / 10, v / 10] for v in s]),
    "predict_proba frame": lambda s: pd.DataFrame([[1 - v / 10, v / 10] for v in s]),
}
TEXT = {
    "list": list,
    "numpy": np.array,
    "bytes": lambda y: np.array(y, "S"),
    "object": lambda y: np.array(y, object),
    "numpy strings": lambda y: np.array(y, np.dtypes.StringDType()),
    "pandas": pd.Series,
    "pandas nullable": lambda y: pd.Series(y, dtype="string"),
    "pandas category": lambda y: pd.Series(y, dtype=pd.CategoricalDtype(["unused", "well", "ill"])),
    "polars": pl.Series,
    "polars category": lambda y: pl.Series(y, dtype=pl.Categorical),
    "polars enum": lambda y: pl.Series(y, dtype=pl.Enum(["well", "unused", "ill"])),
    "arrow": pa.array,
    "arrow dictionary": lambda y: pa.chunked_array(
        [pa.array(p).dictionary_encode() for p in (y[:1], y[1:])]
    ),
}


@pytest.mark.parametrize("kind", SCORES)
def test_scores(kind):
    scores = SCORES[kind](S)
    assert rs.auc(Y, scores) == rs.roc(Y, scores).auc == AUC
    assert rs.auc(Y, scores, lower=True) == 2 / 9
    assert rs.roc(Y, scores).curve()["tp"].to_list() == [0, 1, 1, 2, 3, 3, 3]


def test_boolean_scores():
    assert rs.auc(Y, [True, False, True, False, False, False]) == 5 / 6


@pytest.mark.parametrize("repeats", [1, 400])
@pytest.mark.parametrize("kind", TEXT)
def test_text_labels(kind, repeats):
    assert rs.auc(TEXT[kind](WORDS * repeats), S * repeats, pos_label="ill") == AUC


@pytest.mark.parametrize("repeats", [1, 400])
@pytest.mark.parametrize("kind", sorted(set(TEXT) - {"numpy", "bytes", "numpy strings"}))
def test_missing_text_labels(kind, repeats):
    labels, scores = TEXT[kind]([*WORDS * repeats, None]), [*S * repeats, 0]
    with pytest.raises(rs.InputError, match=f"y_true is missing.*row {6 * repeats}"):
        rs.auc(labels, scores, pos_label="ill")
    assert rs.auc(labels, scores, pos_label="ill", nan_policy="omit") == AUC


@pytest.mark.parametrize(
    "scores",
    [
        [*S, None],
        [*S, pd.NA],
        [*map(Decimal, S), Decimal("NaN")],
        np.array([*S, -np.nan], "f2"),
        np.array([*S, np.nan], "g"),
        pl.Series([*(2**60 + v for v in S), None]),
        pl.Series([*S, np.nan], dtype=pl.Float64),
        pa.array([*(2**60 + v for v in S), None]),
        pd.Series([*S, None], dtype="category"),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_missing_scores(scores):
    with pytest.raises(rs.InputError, match=r"y_score is missing.*row 6.*omit"):
        rs.auc([*Y, 1], scores)
    assert rs.auc([*Y, 1], scores, nan_policy="omit") == AUC


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        (False, True),
        (-1.0, 1.0),
        (-0.0, 1),
        ("No", "YES"),
        ("false", "True"),
        ("Negative", "positive"),
        ("0", "1.0"),
        ("-1", "+1"),
    ],
)
def test_conventional_labels(negative, positive):
    assert rs.auc([positive if y else negative for y in Y], S) == AUC


def test_spellings_of_one_label_are_one_class():
    assert rs.auc(["Yes", "no", "yes ", "YES", "No", "no"], S) == AUC


@pytest.mark.parametrize(
    ("labels", "pos_label"),
    [([1.0, 2, 1, 1, 2, 2], "1"), (list("121122"), 1), ([0, 1, 0, 0, 1, 1], 0)],
)
def test_pos_label_matches_by_meaning(labels, pos_label):
    assert rs.auc(labels, S, pos_label=pos_label) == AUC


def test_two_columns_follow_the_positive_class():
    probabilities = SCORES["predict_proba"](S)
    assert rs.auc(Y, probabilities, pos_label=0) == AUC
    assert (
        rs.roc(WORDS, probabilities[:, ::-1], classes=["ill", "well"], pos_label="ill").auc == AUC
    )
    assert (
        rs.roc(WORDS, pd.DataFrame(probabilities, columns=["well", "ill"]), pos_label="ill").auc
        == AUC
    )


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_columns_of_a_table(table):
    data = table(
        {"Y": Y * 2, "a": S * 2, "b": S[::-1] * 2, "site": ["x"] * 6 + ["w"] * 6, "n": [2] * 12}
    )
    found = rs.roc("y", ["a", "b"], data=data, by="site", count="n", lower=["b"]).summary("auc")
    assert found.select("score", "site", "value", "n_pos").rows() == [
        (score, site, AUC, 6) for score in "ab" for site in "wx"
    ]
    with pytest.raises(rs.InputError, match="Did you mean 'site'"):
        rs.roc("y", "a", data=data, by="sites")


@pytest.mark.parametrize(
    ("by", "levels"),
    [
        ([2**62, -5], [-5, 2**62]),
        ([0.5, -0.0], [0, 0.5]),
        ([True, False], [False, True]),
        (["b", 1], ["1", "b"]),
        (
            np.array(["2026-02", "2026-01"], "M8[M]"),
            [dt.datetime(2026, 1, 1), dt.datetime(2026, 2, 1)],
        ),
        (
            pl.Series([dt.date(2026, 2, 1), dt.date(2026, 1, 1)]),
            [dt.date(2026, 1, 1), dt.date(2026, 2, 1)],
        ),
        (
            pd.Series(pd.to_datetime(["2026-02-01", "2026-01-01"])),
            [dt.datetime(2026, 1, 1), dt.datetime(2026, 2, 1)],
        ),
        (pd.Series(pd.PeriodIndex(["2026-02", "2026-01"], freq="M")), ["2026-01", "2026-02"]),
        (pd.Series(pd.cut([50, 5], [0, 9, 99])), ["(0, 9]", "(9, 99]"]),
        (pd.Series(pd.Categorical(["high", "low"], ["low", "high"])), ["low", "high"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_group_keys_keep_their_type_and_order(by, levels):
    rows = [0] * 6 + [1] * 2
    by = [by[i] for i in rows] if isinstance(by, list) else by[rows]
    found = rs.roc([*Y, 0, 1], [*S, 0, 1], by=by).summary("auc")
    assert found.select("group", "value").rows() == list(zip(levels, [1, AUC], strict=True))


def test_crossed_groups_and_a_name_that_the_table_uses():
    by = {"value": ["a"] * 6 + ["b"] * 4, "fold": [1] * 8 + [2] * 2}
    found = rs.roc([*Y, 0, 1, 1, 0], [*S, 0, 1, 0, 1], by=by).summary("auc")
    assert found.select("by_value", "fold", "value").rows() == [
        ("a", 1, AUC),
        ("b", 1, 1),
        ("b", 2, 0),
    ]


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 7, 1e300])
def test_the_scale_of_weights_changes_only_totals(scale):
    labels, scores = oracle.binormal(80)
    weights = np.random.default_rng(0).random(80)
    plain, scaled = (rs.roc(labels, scores, sample_weight=weights * k) for k in (1, scale))
    columns = ["value", "se", "low", "high"]
    for table in (lambda r: r.summary(), lambda r: r.at("mcc")[6:-1]):
        assert np.allclose(
            table(plain)[columns], table(scaled)[columns], rtol=1e-11, equal_nan=True
        )
    assert scaled.curve()["tp"][-1] == pytest.approx(
        scale * weights[labels].sum(), rel=1e-13, abs=0
    )
    assert scaled.threshold(f"alerts<={10 * scale}").value == plain.threshold("alerts<=10").value
    assert rs.auc(labels, scores, sample_weight=weights * scale) == pytest.approx(
        plain.auc, abs=1e-14
    )


def test_a_zero_weight_row_gives_no_threshold():
    result = rs.roc([*Y, 1], [*S, 99], sample_weight=[1] * 6 + [0])
    assert result.curve()["threshold"].to_list() == [None, *S]
    assert "1 row of weight 0" in result.notes[0]
