"""Columns are taken only where the choice is clear."""

import polars as pl
import pytest

from rocsolid import InputError
from rocsolid.inputs.files import Choice, Upload, choose_columns, open_table
from rocsolid.inputs.names import resolve_name

TRUTH = [1, 0, 1, 1, 0, 0]
HARD = [1, 1, 1, 0, 0, 0]
SCORE = [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]
OTHER = [0.3, 0.1, 0.9, 0.6, 0.2, 0.5]
IDS = [1043, 2210, 1877, 3020, 1500, 4001]
PETS = ["cat", "dog", "fox"] * 2


def choose(columns, **given):
    content = pl.DataFrame(columns).write_csv().encode()
    return choose_columns(open_table(Upload("t.csv", content)), **given)


@pytest.mark.parametrize(
    ("columns", "label", "scores"),
    [
        ({"predicted_label": HARD, "label": TRUTH, "p": SCORE}, "label", ["p"]),
        ({"label": HARD, "trueLabel": TRUTH, "score": SCORE}, "trueLabel", ["score"]),
        ({"pred": HARD, "sick": TRUTH, "marker": SCORE, "risk": OTHER}, "sick", ["risk"]),
        ({"y": TRUTH, "score_a": SCORE, "score_b": OTHER}, "y", ["score_a", "score_b"]),
        ({"mrn": IDS, "ticket": IDS, "sick": TRUTH, "crp": SCORE}, "sick", ["crp"]),
        ({"label": TRUTH, "score": [f"tensor({s})" for s in SCORE]}, "label", ["score"]),
        ({"y_true": TRUTH, "y_pred": HARD}, "y_true", ["y_pred"]),
        ({"sick": TRUTH, "points": [90, 80, 70, 60, 55, 40]}, "sick", ["points"]),
        ({"label": TRUTH, "weight": OTHER, "marker": SCORE}, "label", ["marker"]),
        ({"class": PETS, "cat": SCORE, "dog": OTHER, "fox": SCORE}, "class", PETS[:3]),
    ],
)
def test_a_clear_choice_is_taken(columns, label, scores):
    assert choose(columns) == Choice(label, tuple(scores))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"predicted": HARD, "score": SCORE}, "No column clearly holds the true class"),
        ({"label": HARD, "target": TRUTH, "score": SCORE}, "'label', 'target'.*y_true"),
        ({"class": HARD, "survived": TRUTH, "score": SCORE}, "'class', 'survived'"),
        ({"label": TRUTH, "patient": IDS}, "No column clearly holds a score"),
        ({"label": TRUTH, "x": [1, 2, 3, 4, 5, 6]}, "No column clearly holds a score"),
        ({"label": TRUTH, "age": SCORE, "crp": OTHER}, "'age', 'crp'.*y_score"),
        ({"label": TRUTH, "pred": HARD, "confidence": SCORE}, "'pred', 'confidence'"),
        ({"label": TRUTH, "p0": [1 - s for s in SCORE], "p1": SCORE}, "'p0', 'p1'"),
        ({"label": TRUTH, "logit_0": OTHER, "logit_1": SCORE}, "'logit_0', 'logit_1'"),
        ({"class": PETS, "male": TRUTH, "score": SCORE}, "'class', 'male'"),
        (  # A pipeline's own answer is called "label".
            {"sick": TRUTH * 4, "label": [int(s > 0.5) for s in SCORE * 4], "score": SCORE * 4},
            "'label', 'sick'",
        ),
    ],
)
def test_a_doubtful_choice_lists_the_candidates(columns, message):
    with pytest.raises(InputError, match=message):
        choose(columns)


def test_columns_with_other_jobs_are_not_candidates():
    columns = {"sex": HARD, "sick": TRUTH, "crp": SCORE}
    assert choose(columns, reserved=["SEX"]) == Choice("sick", ("crp",))
    with pytest.raises(InputError, match="both the label and a score"):
        choose(columns, label="sick", scores=["2"])


def test_a_file_sorted_by_class_has_its_label_found():
    columns = {"sick": [0] * 3000 + [1] * 3000, "crp": [n / 7 for n in range(6000)]}
    assert choose(columns) == Choice("sick", ("crp",))


def test_a_name_wins_over_a_position_and_an_exact_name_over_a_like_one():
    assert resolve_name("1", ["label", "0", "1"]) == "1"
    assert resolve_name(1, ["label", "0", "1"]) == "label"
    assert resolve_name("a", ["A", "a"]) == "a"


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("scroe", "Did you mean 'score'"), ("0", "count from 1"), ("5", "4 columns"), ("ab", "exact")],
)
def test_a_name_that_is_not_found_gets_help(wanted, message):
    with pytest.raises(InputError, match=message):
        resolve_name(wanted, ["label", "score", "Ab", "AB"])


@pytest.mark.parametrize(
    ("above", "below", "message"),
    [
        (",-,mg/L\n", "", "'-' on line 2"),
        ("", "\nTotal,3,3.95\n", "'3' on line 9"),
        ("", "Mean,0.5,0.66\n", "'0.5' on line 8"),
        ("", "g,l,0.3\n", "'l' on line 8"),
    ],
)
def test_a_stray_row_that_hides_the_label_is_pointed_at(above, below, message):
    cases = "".join(f"{n},{y},{s}\n" for n, y, s in zip("abcdef", TRUTH, SCORE, strict=True))
    table = open_table(Upload("t.csv", f"id,sick,crp\n{above}{cases}{below}".encode()))
    with pytest.raises(InputError, match=f"'sick' has two values but for {message}"):
        choose_columns(table)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sick": [-1] * 3 + [1] * 13 + [0]}, "but for '0' on line 18"),
        ({"grade": [0, 1] * 7 + [2] * 3}, "true class. Choose one of 'grade', 'crp'"),
        ({"a": [0, 1] * 8 + [2], "b": [3] + [0, 1] * 8}, "true class. Choose one of 'a', 'b'"),
    ],
)
def test_a_sound_row_is_not_called_a_stray(columns, message):
    with pytest.raises(InputError, match=message):
        choose(columns | {"crp": [n / 20 for n in range(17)]})


@pytest.mark.parametrize(
    "dtype", [pl.Duration("ms"), pl.Date, pl.Time, pl.Datetime("us", "UTC"), pl.Binary], ids=str
)
def test_a_column_of_any_other_type_is_passed_over(dtype, tmp_path):
    columns = {"sick": TRUTH, "crp": SCORE, "other": pl.Series(IDS).cast(dtype)}
    pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
    assert choose_columns(open_table(tmp_path / "t.parquet")) == Choice("sick", ("crp",))
