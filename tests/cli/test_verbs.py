"""Each verb hands its options to the library, and presents what comes back."""

import io
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from sklearn import metrics

from rocsolid.cli.app import rocsolid

EXAMPLE = "breast_cancer.csv"
LOGISTIC = EXAMPLE, "-s", "score_logistic"


@pytest.fixture
def example():
    return pl.read_csv(EXAMPLE)


def auc_of(rows, score="score_logistic", **options):
    return pytest.approx(
        metrics.roc_auc_score(rows["malignant"], rows[score], **options), abs=1e-12
    )


def values(rows):
    return {row["metric"]: row["value"] for row in rows}


@pytest.mark.parametrize("verb", rocsolid.commands)
def test_help_has_an_example(run, verb):
    outcome = run(verb, "--help")
    assert outcome.status == 0
    assert re.search(rf"Examples?:\n +rocsolid {verb} ", outcome.out)


def test_the_example_needs_no_options(run, example):
    report = run("report", EXAMPLE, "--json").json
    assert list(report) == ["format", "input", "summary", "notes"]
    taken = {key: report["input"][key] for key in ("label", "positive", "n_pos", "n_neg")}
    assert taken == {"label": "malignant", "positive": 1, "n_pos": 212, "n_neg": 357}
    aucs = {row["score"]: row["value"] for row in report["summary"] if row["metric"] == "auc"}
    assert aucs == {name: auc_of(example, name) for name in ("score_logistic", "score_bayes")}


def test_the_report_says_what_was_taken_and_what_the_auc_means(run):
    text = run("report", "clean.csv", "--confidence", 0.9).out
    assert "label: 3 positive (1), 3 negative (0)" in text
    assert "score (higher means positive)" in text
    assert re.search(r"metric +value +90% interval +method\nauc +0\.7778 ", text)
    assert "higher in 77.78% of the 9 pairs" in " ".join(text.split())
    assert "\x1b" not in text


def test_direction_weights_groups_and_filters(run, example):
    def aucs(*options):
        rows = run("report", EXAMPLE, "-m", "auc", "--json", *options).json["summary"]
        return [row["value"] for row in rows]

    assert [1 - auc for auc in aucs("-s", 4, "--lower")] == [auc_of(example)]
    assert [1 - auc for auc in aucs("-s", 4, "--positive", 0)] == [auc_of(example)]
    first, second = aucs("-s", "SCORE_*", "--lower-score", "score_bayes")
    assert (first, 1 - second) == (auc_of(example), auc_of(example, "score_bayes"))
    weighted = [auc_of(example, sample_weight=example["fold"])]
    assert aucs("-s", 4, "--weight", "fold") == aucs("-s", 4, "--count", "fold") == weighted
    folds = [auc_of(example.filter(fold=fold)) for fold in (4, 5)]
    assert aucs("-s", 4, "--by", "fold", "--where", "fold > 3") == folds


def test_the_average_over_groups(run, example):
    report = run("report", *LOGISTIC, "--by", "fold", "--average", "macro", "--json").json
    folds = [auc_of(rows).expected for rows in example.partition_by("fold")]
    assert report["average"][0]["value"] == pytest.approx(np.mean(folds), abs=1e-12)


def test_interval_options_reach_the_library(run):
    def auc(*options):
        return run("report", *LOGISTIC, "-m", "auc", "--json", *options).json["summary"][0]

    wald = auc("--method", "wald", "--confidence", 0.8)
    assert wald["high"] - wald["value"] == pytest.approx(norm.ppf(0.9) * wald["se"])
    bootstrap = "--method", "bootstrap", "--resamples", 50
    assert auc(*bootstrap, "--seed", 1) == auc(*bootstrap, "--seed", 1) != auc(*bootstrap)
    assert auc("--cluster", "fold")["se"] != wald["se"]


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["cat", "dog", "fox"], []),
        (["prob_cat", "prob_dog", "prob_fox"], []),
        (["a", "b", "c"], ["-s", "c", "-s", "a", "-s", "b", "--classes", "fox,cat,dog"]),
    ],
)
def test_classes(run, names, options):
    rng = np.random.default_rng(0)
    truth, scores = rng.choice(["cat", "dog", "fox"], 90), rng.dirichlet([1, 1, 1], 90)
    pl.DataFrame(scores, names).with_columns(label=truth).write_csv("pets.csv")
    expected = metrics.roc_auc_score(truth, scores, multi_class="ovr")
    average = run("report", "pets.csv", *options, "--json").json["average"][0]
    assert average["value"] == pytest.approx(expected, abs=1e-12)
    assert re.search(rf"macro +auc +{expected:.4f}", run("report", "pets.csv", *options).out)


def test_several_labels(run):
    Path("tags.csv").write_text("a,b,p_a,p_b\n1,0,.9,.1\n0,1,.8,.7\n1,1,.7,.6\n0,0,.1,.65\n")
    report = run(
        "report", "tags.csv", "-y", "a", "-y", "b", "-s", "p_*", "-m", "auc", "--json"
    ).json
    assert [(row["class"], row["value"]) for row in report["summary"]] == [("a", 0.75), ("b", 0.75)]


def test_the_rates_at_a_rule(run):
    at = values(run("report", "clean.csv", "--at", "fpr<=0.34", "--json").json["at"])
    assert (at["threshold"], at["tp"], at["fp"]) == (0.6, 3, 1)
    text = run("report", "clean.csv", "--at", "fpr<=0.34").out
    assert re.search(r"At the threshold 0\.6\n.*\npositive +tp 3 +fn 0\nnegative +fp 1 +tn 2", text)
    assert (
        len(
            re.findall(
                r"^\d +0\.5 ", run("report", *LOGISTIC, "--by", "fold", "--at", 0.5).out, re.M
            )
        )
        == 5
    )


@pytest.mark.parametrize("suffix", ["", ".csv", ".tsv", ".json", ".parquet"])
def test_the_curve_keeps_full_precision_in_each_format(run, example, suffix):
    outcome = run("curve", *LOGISTIC, *(["-o", "out" + suffix] if suffix else []))
    if suffix in (".json", ".parquet"):
        curve = getattr(pl, f"read_{suffix[1:]}")("out" + suffix)
    else:
        source = "out" + suffix if suffix else io.StringIO(outcome.out)
        curve = pl.read_csv(source, separator="\t" if suffix == ".tsv" else ",")
    fpr, tpr, thresholds = metrics.roc_curve(
        example["malignant"], example["score_logistic"], drop_intermediate=False
    )
    assert curve["threshold"].to_list() == [None, *thresholds[1:]]
    assert np.allclose(curve["fpr", "tpr"], np.column_stack([fpr, tpr]), rtol=0, atol=1e-15)


@pytest.mark.parametrize(
    ("options", "column", "expected"),
    [
        (["--kind", "hull"], "threshold", [None, 0.9, 0.6, 0.4]),
        (["--kind", "gains", "--bins", 2], "positives", [2, 1]),
        (["--kind", "net_benefit", "--risk", 0.5], "net_benefit", [(3 - 2) / 6]),
        (["--kind", "calibration", "--bins", 1], "observed", [0.5, 0, 2 / 3, 1]),
    ],
)
def test_other_tables(run, options, column, expected):
    rows = run("curve", "clean.csv", *options, "--json").json["curve"]
    assert [row[column] for row in rows] == pytest.approx(expected)


def test_json_spells_infinity(run):
    curve = run("curve", "-", "--json", stdin="label,score\n1,inf\n0,-inf\n").json["curve"]
    assert [row["threshold"] for row in curve] == [None, "inf", "-inf"]


@pytest.mark.parametrize(
    ("baseline", "margin", "verdict", "status"),
    [("score_bayes", 0.001, "pass", 0), ("4", 0.001, "inconclusive", 1), ("4", 0.01, "pass", 0)],
)
def test_a_gate_sets_the_exit_status(run, baseline, margin, verdict, status):
    gate = "compare", EXAMPLE, "--baseline", baseline, "--margin", margin
    outcome = run(*gate, "--json")
    assert (outcome.json["compare"][0]["verdict"], outcome.status) == (verdict, status)
    outcome = run(*gate)
    assert outcome.status == status
    assert ("Gate not passed" if status else "Gate passed") in outcome.out


def test_comparisons_of_scores_and_of_groups(run, example):
    report = run("compare", EXAMPLE, "--omnibus", "--json").json
    gap = auc_of(example).expected - auc_of(example, "score_bayes").expected
    assert report["compare"][0]["difference"] == pytest.approx(gap, abs=1e-12)
    assert report["omnibus"][0]["p"] == pytest.approx(report["compare"][0]["p"])
    groups = run("compare", *LOGISTIC, "--between", "FOLD", "--baseline", 1, "--json").json
    assert [(r["first"], r["second"]) for r in groups["compare"]] == [(n, 1) for n in range(2, 6)]


def test_a_saved_threshold_is_applied_without_tuning_and_set_beside_its_figures(run):
    Path("val.csv").write_text("y,a,b\nill,1,0\nwell,2,0\nill,3,0\nill,4,0\nwell,5,0\nwell,6,0\n")
    choose = "threshold", "val.csv", "-s", "a", "--lower", "--positive", "ill"
    assert "when a <= 4" in run(*choose, "--rule", "youden", "--save", "rule.json").out

    rows = "may,ill,1,9\nmay,well,4,9\nmay,well,7,9\njune,ill,5,9\njune,well,8,9\n"
    Path("next.csv").write_text("month,y,a,b\n" + rows)
    apply = "threshold", "next.csv", "--rule", "rule.json", "--by", "month"
    report = run(*apply, "--json").json
    shown = "month", "alerts", "recall", "precision", "prevalence", "median"
    assert [tuple(row[key] for key in shown) for row in report["monitoring"]] == [
        (None, 4, 1, 0.75, 0.5, report["rule"]["quartiles"][1]),
        ("june", 0, 0, None, 0.5, pytest.approx(6.5, abs=1.5)),
        ("may", 2, 1, 0.5, 1 / 3, 4),
    ]
    assert re.search(r"\nlocked +4 +0\.6667 +1\.0000 +0\.7500 ", run(*apply).out)


def test_costs_move_the_threshold(run):
    def chosen(*costs):
        return run("threshold", "clean.csv", "--rule", "cost", *costs, "--json").json["rule"][
            "value"
        ]

    assert (chosen(), chosen("--cost-fp", 5), chosen("--prevalence", 0.1)) == (0.6, 0.9, 0.9)


def test_explain(run):
    assert run("explain", "clean.csv").out.count("7/9 = 0.7778") == 3
    assert run("explain", "clean.csv", "--json").json["auc"] == "7/9"


def test_power_and_sample_size_agree(run):
    (plan,) = run("power", "--auc", 0.7, "--power", 0.9, "--json").json["power"]

    def power(n):
        return run("power", "--auc", 0.7, "--n-pos", n, "--n-neg", n, "--json").json["power"][0][
            "power"
        ]

    assert power(plan["n_pos"] - 1) < 0.9 <= power(plan["n_pos"])
    assert f"{plan['total']} in all" in run("power", "--auc", 0.7, "--power", 0.9).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report none.csv", "No file is called 'none.csv'"),
        ("report clean.csv -s scroe", "Did you mean 'score'"),
        ("report clean.csv --method magic", "--method is 'magic'"),
        ("report clean.csv --resamples 99999999", "--resamples is 99999999.* 1,000,000"),
        ("report clean.csv --confidence 95", "--confidence is 95"),
        ("report clean.csv --sheet a", "Leave out --sheet"),
        ("report clean.csv --average best", "--average is 'best'"),
        ("report clean.csv -o out.xyz", "End it in one of .html"),
        ("curve clean.csv -o nowhere/out.csv", "folder does not exist"),
        ("compare clean.csv", "only one score"),
        ("compare breast_cancer.csv --margin 0.1", "Pass --baseline"),
        ("threshold clean.csv --rule best", "not a threshold rule"),
        ("threshold clean.csv --rule none.json", "Cannot read 'none.json'"),
        ("threshold breast_cancer.csv --save rule.json", "for one curve"),
        ("power --auc 2", "--auc is 2"),
        ("power --auc 0.7 --n-pos 5", "both --n-pos and --n-neg"),
    ],
)
def test_refusals_speak_of_flags(run, arguments, message):
    outcome = run(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert re.search(message, outcome.err)


@pytest.mark.parametrize("target", ["clean.csv", "./link.csv", "hard.csv"])
@pytest.mark.parametrize("command", ["curve -o", "report -o", "threshold --save"])
def test_an_input_is_never_written_over(run, command, target):
    Path("link.csv").symlink_to("clean.csv")
    Path("hard.csv").hardlink_to("clean.csv")
    before = Path("clean.csv").read_bytes()
    outcome = run(*command.split(), target, "clean*.csv")
    assert (outcome.status, Path("clean.csv").read_bytes()) == (2, before)
    assert "is an input" in outcome.err


def test_a_saved_rule_is_an_input_too(run):
    run("threshold", "clean.csv", "--save", "rule.json")
    assert run("threshold", "clean.csv", "--rule", "rule.json", "-o", "rule.json").status == 2
    assert json.loads(Path("rule.json").read_text())["value"] == 0.6


HOSTILE = ["\x1b[2Jx", "[bold]x[/]", "=1+1", "@cmd", "-2+3", "+x"]


@pytest.fixture
def hostile():
    rows = [(label, label / 2, group) for group in HOSTILE for label in (0, 1)]
    pl.DataFrame(rows, ["label", "\x1b]0;t\x07score", "=site"], orient="row").write_csv("odd.csv")
    return "odd.csv", "-s", 2, "--by", 3


@pytest.mark.parametrize("verb", ["report", "threshold"])
def test_names_are_shown_and_not_obeyed(run, hostile, verb):
    text = run(verb, *hostile).out
    assert not re.search("[\x1b\x07]", text)
    assert r"\x1b[2Jx" in text
    assert "[bold]x[/]" in text


def test_exported_cells_start_no_formula(run, hostile):
    run("curve", *hostile, "-o", "out.csv")
    sites = set(pl.read_csv("out.csv")["'=site"])
    assert sites == {*HOSTILE[:2], *(f"'{name}" for name in HOSTILE[2:])}
    assert {row["=site"] for row in run("curve", *hostile, "--json").json["curve"]} == set(HOSTILE)


def test_monitoring_sets_sampled_figures_beside_sampled_ones(run):
    run("threshold", "clean.csv", "--rule", "0.6", "--save", "rule.json")
    report = run("threshold", "clean.csv", "--rule", "rule.json", "--prevalence", 0.01, "--json")
    assert [row["precision"] for row in report.json["monitoring"]] == [0.75, 0.75]


def test_a_prevalence_reaches_comparisons_and_averages(run):
    rows = "1,0.9,0.9\n1,0.8,0.8\n0,0.7,0.1\n0,0.2,0.2\n"
    Path("two.csv").write_text(
        "site,y,a,b\n" + "".join(f"{site},{row}\n" for site in "nm" for row in rows.split())
    )
    given = "two.csv", "-s", "a", "-m", "precision@0.5", "--prevalence", 0.2, "--json"
    # With every positive and half the negatives called, precision is 0.2 / (0.2 + 0.4).
    (mean,) = run("report", *given, "--by", "site", "--average", "macro").json["average"]
    (difference,) = run("compare", *given, "-s", "b").json["compare"]
    assert (mean["value"], difference["difference"]) == pytest.approx((1 / 3, 1 / 3 - 1))
