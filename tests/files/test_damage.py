"""A file with random damage is read or refused, and a random condition applied or refused."""

import gzip
import io
import os
import random
from contextlib import suppress

import polars as pl
import pytest

from rocsolid import InputError
from rocsolid.inputs.files import Upload, choose_columns, open_table

SEEDS = range(int(os.environ.get("ROCSOLID_FUZZ_SEEDS", "150")))
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t ,;|\"'#%-e{}[\\\xff\xe9"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"NA", b"Total", b"1e999", b"9" * 45, b"```", b"\n\n", b"null"),
]
WORDS = [
    *("label", "score", "site", "day", "1", "0.5", "-1", "'a'", "'2024-01-02'", "NULL", "true"),
    *("=", "<", ">=", "<>", "AND", "OR", "NOT", "IN", "(", ")", ",", "*", "/", "%", "IS", "||"),
    *("BETWEEN", "LIKE", "~", "'['", "abs(", "max(", "count(*)", "::int", "::date", '"', "1e99"),
]


def saved(rng, rows):
    frame = pl.DataFrame(
        {
            "label": [n % 2 for n in range(rows)],
            "score": [round(rng.random(), 3) for _ in range(rows)],
            "site": ["a", "b c"] * (rows // 2),
            "day": ["2024-01-01", "2024-01-03"] * (rows // 2),
        }
    )
    buffer = io.BytesIO()
    writer = rng.choice(["csv"] * 6 + ["ndjson", "parquet", "ipc", "ipc_stream", "excel"])
    options = {"separator": rng.choice(",;\t| ")} if writer == "csv" else {}
    getattr(frame, f"write_{writer}")(buffer, **options)
    return buffer.getvalue()


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at = rng.choice([rng.randrange(40), rng.randrange(len(content) + 1), len(content)])
        content[at : at + rng.choice([0, 1, 1, 4, 30])] = rng.choice([b"", *PIECES])
    return bytes(content)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_is_read_one_way_or_refused(seed):
    rng = random.Random(seed)
    content = damaged(rng, saved(rng, rng.choice([2, 6, 6, 30, 1200])))
    if rng.random() < 0.1:
        content = damaged(rng, gzip.compress(content, mtime=0))
    with suppress(InputError):
        table = open_table(Upload("t", content))
        choice = choose_columns(table)
        frame = table.read(choice.scores, [choice.label])
        assert all(frame[score].dtype.is_numeric() for score in choice.scores)
        assert pl.concat(table.batches(choice.scores, [choice.label], rows=500)).equals(frame)
        assert table.locate(frame.height - 1).startswith(("line", "row"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_condition_keeps_some_of_the_rows_or_is_refused(seed):
    rng = random.Random(seed)
    upload = Upload("t", saved(rng, rng.choice([6, 6, 6, 1200])))
    start = rng.choice(["", "score", "site", "score >", "day <", "label = 1 AND"])
    where = " ".join([start, *rng.choices(WORDS, k=rng.randint(1, 4))])
    every = open_table(upload).read(["score"], ["label"]).rows()
    with suppress(InputError):
        assert set(open_table(upload, where=where).read(["score"], ["label"]).rows()) <= set(every)
