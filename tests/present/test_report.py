"""What the report's file holds. tests/web opens it in a browser."""

import hashlib
import html
import json
import re

import numpy as np
import polars as pl
import pytest

import rocsolid as rs


@pytest.fixture
def written(tmp_path):
    def write(analysis, *metrics, **options):
        analysis.report(tmp_path / "report.html", *metrics, **options)
        text = (tmp_path / "report.html").read_text("utf-8")
        words, data = re.search(
            r'(?s)<main(.*?)<script [^>]*id="data">(.*?)</script>', text
        ).groups()
        return html.unescape(re.sub("<[^>]*>", " ", words)), json.loads(data)

    return write


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.3
    columns = {"label": y, "score": rng.normal(size=y.size) + y, "other": rng.normal(size=y.size)}
    pl.DataFrame(columns).with_columns(surname=pl.lit("Confidential")).write_csv(
        tmp_path / "in.csv"
    )
    return tmp_path / "in.csv"


def test_it_records_its_input_and_nothing_else_of_it(written, file):
    words, data = written(rs.roc("label", "score", file), rng=7)
    positives = pl.read_csv(file)["label"].sum()
    assert f"20,000 rows: {positives:,} positive" in words
    assert hashlib.sha256(file.read_bytes()).hexdigest() in words
    assert f"rocsolid {rs.__version__}" in words
    assert re.search(r"Seed\s+7\b", words)
    for private in ("Confidential", "surname", str(file.parent)):
        assert private not in words + json.dumps(data)


@pytest.mark.parametrize("scores", [["score"], ["score", "other"]])
def test_the_slider_holds_at_most_2000_real_thresholds(written, file, scores):
    rows = pl.read_csv(file)
    _, data = written(rs.roc("label", scores, file), at="fpr<=0.01")
    curves = data["drawing"]["curves"]
    assert 1500 < sum(len(curve["points"]) for curve in curves) <= 2000
    for name, curve in zip(scores, curves, strict=True):
        assert curve["choices"][0]["row"] in [row for row, _, _ in curve["points"]]
        for _, figures, _ in curve["points"][1::97]:
            text = dict(zip(curve["names"]["text"], figures, strict=True))
            threshold = float(text["threshold"])
            assert threshold in rows[name]
            assert text["tp"] == f"{rows['label'].filter(rows[name] >= threshold).sum():,}"


def test_a_file_that_has_changed_is_not_vouched_for(written, file):
    analysis = rs.roc("label", "score", file)
    file.write_text("label,score\n1,2\n0,1\n")
    words, _ = written(analysis)
    assert hashlib.sha256(file.read_bytes()).hexdigest() not in words
    assert "SHA-256 of the rows analysed" in words


def test_the_methods_say_what_was_done(written):
    y, scores = [1, 0, 1, 1, 0, 0] * 9, np.arange(54.0)
    analysis = rs.roc(y, scores, lower=True, sample_weight=scores + 0.5, cluster=np.arange(54) // 2)
    options = {"method": "bootstrap", "n_resamples": 50, "confidence_level": 0.9, "cost_fn": 5}
    words, _ = written(analysis, at="cost", **options)
    for said in (
        "at or below the threshold",
        "sampling weights",
        "each cluster",
        "90% confidence intervals",
        "percentile bootstrap",
        "50 resamples",
        "minimises the expected cost",
        "false negative 5",
        "optimistic",
    ):
        assert said in words
    assert "DeLong" not in words


def test_a_locked_threshold_is_used_as_it_is(written):
    locked = rs.roc([1, 0, 1, 1, 0, 0], [9, 8, 7, 6, 5, 4]).threshold("youden")
    words, data = written(rs.roc([1, 0, 1, 0], [8, 7, 5, 1]), at=locked)
    assert "fixed beforehand, by the rule youden" in words
    assert "optimistic" not in words
    assert data["drawing"]["curves"][0]["choices"][0]["row"] == 2


def test_the_seed_that_it_states_gives_it_again(written):
    analysis = rs.roc([1, 0, 1, 1, 0, 0] * 9, np.arange(54.0))
    options = {"method": "bootstrap", "n_resamples": 50}
    words, first = written(analysis, rng=np.random.default_rng(1), **options)
    assert written(analysis, rng=int(re.search(r"Seed\s+(\d+)", words)[1]), **options)[1] == first


def test_rows_past_the_memory_budget_give_the_same_report(written, file):
    rows = pl.concat([pl.read_csv(file).with_columns(pl.col("score") + k / 1e3) for k in range(15)])
    rows.write_parquet(path := file.with_suffix(".parquet"))
    in_passes = rs.roc("label", "score", path, memory="2MB")
    with pytest.raises(rs.InputError):
        in_passes.curve()
    assert written(in_passes) == written(rs.roc("label", "score", path))
    in_passes.save_figure(path.with_suffix(".svg"), "det")
