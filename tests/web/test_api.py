"""The JSON API and its guards."""

import csv
import socket
import threading

import httpx
import pytest
import uvicorn

import rocsolid as rs
from rocsolid.web import lists, serve
from rocsolid.web.app import create_app
from rocsolid.web.store import Store

CSV = "label,score\n1,0.9\n0,0.8\n1,0.7\n1,0.6\n0,0.55\n0,0.4\n"


def analyse(client, text=CSV, **fields):
    dataset = client.post("/api/data", content=text).json()
    return client.post("/api/analyses", json={"data": dataset["id"], **fields})


def test_numbers_are_exact(client):
    result = analyse(client).json()
    assert result["summary"][0]["value"] == 7 / 9
    path = f"/api/analyses/{result['id']}"
    row = client.get(f"{path}/choice", params={"rule": "0.65"}).json()["row"]
    (point,) = client.get(f"{path}/points", params={"start": row, "count": 1}).json()["points"]
    assert point["values"].items() >= {"threshold": 0.7, "tp": 2, "fp": 1, "tpr": 2 / 3}.items()


def test_infinite_and_huge_thresholds_survive(client):
    for scores in (["inf", "1.0", "-inf"], [str(2**62 + k) for k in (3, 2, 1)]):
        rows = "".join(f"{i % 2},{score}\n" for i, score in enumerate(scores))
        path = f"/api/analyses/{analyse(client, 'label,score' + chr(10) + rows).json()['id']}"
        points = client.get(f"{path}/points").json()["points"]
        assert [point["text"]["threshold"] for point in points] == ["none", *scores]
        assert [client.get(f"{path}/choice", params={"rule": s}).json()["row"] for s in scores] == [
            1,
            2,
            3,
        ]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_foreign_headers_are_refused(client, headers):
    assert client.post("/api/data", content=CSV, headers=headers).status_code == 403


def test_the_page_has_a_policy_and_results_are_not_cached(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self'; connect-src 'self'" in policy
    assert analyse(client).headers["cache-control"] == "no-store"


def test_no_request_can_name_a_path(client, tmp_path):
    (path := tmp_path / "private.csv").write_text(CSV)
    assert client.post("/api/data", params={"file": str(path)}).status_code == 404
    assert client.post("/api/data", params={"name": str(path)}).status_code == 400
    assert client.post("/api/analyses", json={"data": str(path)}).status_code == 404
    assert client.get("/static/%2e%2e/app.py").status_code == 404


def test_ids_are_the_only_way_to_data(client):
    key = analyse(client).json()["id"]
    assert len(key) >= 24
    assert client.get("/api/analyses").status_code == client.get("/api/data").status_code == 405
    assert client.get(f"/api/data/{key}/labels").status_code == 404
    client.delete(f"/api/analyses/{key}")
    assert client.get(f"/api/analyses/{key}/points").status_code == 404


@pytest.mark.parametrize(
    "fields",
    [
        {"scores": "score"},
        {"scores": [[]]},
        {"label": 1},
        {"where": "1"},
        {"by": "none"},
        {"lower": ["x"]},
    ],
    ids=str,
)
def test_bad_fields_get_a_message(client, fields):
    response = analyse(client, **fields)
    assert (response.status_code, list(response.json())) == (400, ["error"])


@pytest.mark.parametrize(
    "query",
    [
        *("points?count=100000", "points?start=-1", "points?curve=1", "points?cost_fp=nan"),
        *("choice?rule=best", "choice?prevalence=x", "drawing?curve=-1", "tables/rows.csv"),
        *("tables/comparison.csv", "figures/roc.exe", "figures/pie.png"),
    ],
)
def test_bad_queries_get_a_message(client, query):
    response = client.get(f"/api/analyses/{analyse(client).json()['id']}/{query}")
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_a_downloaded_name_starts_no_formula(client):
    key = analyse(client, CSV.replace("score", "=1+1"), scores=["=1+1"]).json()["id"]
    rows = csv.DictReader(client.get(f"/api/analyses/{key}/tables/summary.csv").text.splitlines())
    assert {row["score"] for row in rows} == {"'=1+1"}


@pytest.fixture
def small_client():
    """A server that keeps 3,000 bytes and takes uploads of 1 MB."""
    app = create_app(Store(3000), upload_bytes=1 << 20)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        with httpx.Client(base_url=address, timeout=90, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join()


def test_uploads_and_kept_data_are_bounded(small_client):
    client = small_client
    for content in (b"0" * (2 << 20), iter([b"0" * (1 << 20)] * 2)):
        response = client.post("/api/data", content=content)
        assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)
    assert "that the page keeps" in client.post("/api/data", content=CSV + "1,0.5\n" * 999).text
    old, used = (analyse(client).json()["id"] for _ in range(2))
    for _ in range(5):
        analyse(client)
        assert client.get(f"/api/analyses/{used}/points").status_code == 200
    assert client.get(f"/api/analyses/{old}/points").status_code == 404


def test_a_file_on_standard_input_is_served(serving, tmp_path):
    (tmp_path / "in.csv").write_text(CSV)
    with (tmp_path / "in.csv").open() as stream, serving("-", stdin=stream) as address:
        url = address.replace("#", "api/data?")
        for _ in range(2):
            assert httpx.post(url, trust_env=False, timeout=90).json()["columns"] == [
                "label",
                "score",
            ]


def test_a_busy_port_and_a_missing_file_are_refused(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(rs.InputError, match="port"),
    ):
        serve(port=taken.getsockname()[1], open_browser=False)
    with pytest.raises(rs.InputError, match="No file"):
        serve(tmp_path / "absent.csv", port=0, open_browser=False)


@pytest.mark.parametrize(
    ("text", "numbers", "items"),
    [
        ("0.9,0.8, 0.7,\n", True, ["0.9", "0.8", "0.7"]),
        ("0.9\r\n0.8\r\n", True, ["0.9", "0.8"]),
        ("0.9\n\n0.7", True, ["0.9", "", "0.7"]),
        ("9, 8,\n7", True, ["9", "8", "7"]),
        ("9,8,7", True, ["9", "8", "7"]),
        ("0,9; 0,8; 1", True, ["0,9", "0,8", "1"]),
        ("0,9\n0,8", True, ["0,9", "0,8"]),
        ("array([0.9, 0.8,\n   0.7])", True, ["0.9", "0.8", "0.7"]),
        ("y <- c(1, 0)", False, ["1", "0"]),
        ("[1 0\n 0 1]", False, ["1", "0", "0", "1"]),
        ("['ill', 'not ill']", False, ["ill", "not ill"]),
        ("yes no yes", False, ["yes", "no", "yes"]),
        ("", False, []),
    ],
)
def test_lists_as_people_type_them(text, numbers, items):
    assert lists.items_of(text, numbers=numbers) == items


def test_columns_may_be_copied_with_their_names_but_no_case_is_taken_for_them(client):
    def result(labels, scores):
        sent = client.post("/api/lists", json={"labels": labels, "scores": scores}).json()
        fields = {"data": sent["id"], "label": "label", "scores": ["score"]}
        return client.post("/api/analyses", json=fields).json()

    assert result("Sick\nyes\nno\nyes\nno", "CRP\n9\n8\n7\n1")["summary"][0]["value"] == 3 / 4
    assert "'ND' on row 1" in result("yes\nno\nyes\nno", "ND\n8\n7\n1")["error"]
