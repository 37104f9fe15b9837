"""Whatever is typed, pasted or asked of the API gets a result or a message."""

import os
import random

import pytest
from sklearn.metrics import roc_auc_score

SEEDS = range(int(os.environ.get("ROCSOLID_FUZZ_SEEDS", "25")))
COLUMNS = {
    "label": [["0", "1"], ["0", "1"], ["yes", "no", ""], ["a", "b", "c"], ["1", "1", "1", "0"]],
    "score": [["0.1", "0.5", "0.9"], ["0", "1"], ["inf", "-inf", "1e308", "-1e308"], ["7"]],
    "other": [["0.2", "0.4", "NA"], ["5e-324", "0"], [str(2**63 + 1), str(2**63 + 2)], ["inf"]],
    "metric": [["x", "y"], ["1", "2", ""], ["<b>", "$a^$", "=1"], ["0.5", "1.5"]],
    "n": [["1", "2", "3"], ["0", "1"], ["0.5", "1e300"], ["1e-300", "2e-300"], ["-1", "1"]],
}
FIELDS = {
    "label": ["label", "label", "label", "1", "n", "", 3],
    "scores": [["score"], ["score", "other"], ["other"], ["score", "other", "n"], [], [[]]],
    "positive": ["1", "a", 0, True, "", 0.5],
    "lower": [True, ["score"], ["label"], []],
    "by": ["metric", "label", "n", "score"],
    "weight": ["n", "other"],
    "count": ["n"],
    "cluster": ["metric", "n"],
    "classes": [["a", "b", "c"], ["0", "1"], ["a"]],
    "drop_missing": [True, True, "yes"],
}
NUMBERS = ["0", "1", "2", "0.3", "-1", "1e308", "1e-320", "nan", "inf", "9" * 30, "x", ""]
RULES = [*NUMBERS, "youden", "cost", "f1", "mcc", "fpr<=0", "tpr>=2", "alerts<=5%", "precision>=1"]
PATHS = [
    *("drawing", "points", "points", "choice", "choice", "choice", "report.html"),
    *(f"tables/{name}.csv" for name in ("thresholds", "rates", "gains", "comparison", "x")),
    *(f"figures/{kind}.svg" for kind in ("det", "threshold", "distribution", "net_benefit")),
]
TYPED = [*"01,,  ;\n\t.-[]()'\"%e\0\u2212", "0.5", "1", "NA", "yes", "c(", "x = ", "inf"]


def answered(response):
    assert response.status_code in (200, 400), response.request.url
    assert response.status_code == 200 or response.json()["error"]
    return response.status_code == 200


@pytest.mark.parametrize("seed", SEEDS)
def test_random_tables_and_requests(client, seed):
    rng = random.Random(seed)
    pools = [rng.choice(choices) for choices in COLUMNS.values()]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.choice([2, 5, 12, 40]))]
    sent = client.post("/api/data", content="\n".join(map("\t".join, [COLUMNS, *rows])))
    for _ in range(4 if answered(sent) else 0):
        names = ["label", "scores", *rng.sample(list(FIELDS), rng.randint(0, 3))]
        fields = {name: rng.choice(FIELDS[name]) for name in names}
        made = client.post("/api/analyses", json={"data": sent.json()["id"], **fields})
        for path in rng.sample(PATHS, 4) if answered(made) else ():
            names = rng.sample(["curve", "start", "count", "cost_fp", "prevalence"], 2)
            query = {name: rng.choice(NUMBERS) for name in names if rng.random() < 0.5}
            query["rule"] = rng.choice(RULES)
            answered(client.get(f"/api/analyses/{made.json()['id']}/{path}", params=query))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_typing(client, seed):
    rng = random.Random(seed)
    labels, scores = ("".join(rng.choices(TYPED, k=rng.randint(0, 9))) for _ in range(2))
    for sent in (
        client.post("/api/lists", json={"labels": "1 0 " + labels, "scores": "1 2 " + scores}),
        client.post("/api/data", content=f"{labels}\n1\t0.5\n0\t0.25\n{scores}"),
    ):
        if answered(sent):
            answered(client.post("/api/analyses", json={"data": sent.json()["id"]}))


@pytest.mark.parametrize("seed", SEEDS)
def test_lists_in_a_random_style_give_their_auc(client, seed):
    rng = random.Random(seed)
    labels = [1, 0, *rng.choices([0, 1], k=rng.randint(0, 8))]
    scores = [round(rng.gauss(0, 3), rng.randint(0, 3)) for _ in labels]

    def typed(values):
        between = rng.choice([",", ", ", " ", "\n", "\r\n", "\t", "; ", ";", ",\n"])
        point = "." if "," in between else rng.choice(".,")
        around = rng.choice(["{}", "[{}]", "x <- c({})", "array([{}])", " {}\n"])
        return around.format(between.join(f"{value:g}".replace(".", point) for value in values))

    sent = client.post("/api/lists", json={"labels": typed(labels), "scores": typed(scores)})
    fields = {"data": sent.json()["id"], "label": "label", "scores": ["score"]}
    auc = client.post("/api/analyses", json=fields).json()["summary"][0]["value"]
    assert auc == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
