"""Tables written in random dialects read back as they were, and so give the same AUC."""

import csv
import gzip
import io
import random

import pytest

from rocsolid.inputs.files import Upload, choose_columns, open_table

NOTES = ["plain", "a, b", "a; b", 'say "hi"', "two\nlines", "Zo\xeb", "x|y", "5\u20ac"]
LABELS = [("0", "1"), ("-1", "1"), ("False", "True"), ("no", "yes"), ("0.0", "1.0")]


def written(rng, positive, scores):
    separator = rng.choice(",;\t| ")
    decimal = rng.choice(".,")
    spellings = rng.choice(LABELS)
    spell = rng.choice([repr, "{:.17e}".format])
    columns = {
        rng.choice(["label", "LABEL", "y_true", "Outcome"]): [spellings[p] for p in positive],
        rng.choice(["score", "Prob", "y_pred"]): [spell(s).replace(".", decimal) for s in scores],
    }
    if rng.random() < 0.5:
        columns["id"] = [str(n + 1) for n in range(len(scores))]
    if rng.random() < 0.5:
        columns["note"] = [rng.choice(NOTES) for _ in scores]
    names = rng.sample(list(columns), len(columns))
    rows = [names, *map(list, zip(*(columns[name] for name in names), strict=True))]
    if separator != " " and rng.random() < 0.3:
        rows = [[f" {cell} " for cell in row] for row in rows]
    for _ in range(rng.choice([0, 0, 3])):
        blank = rng.choice([[], [] if separator == " " else [""] * len(names)])
        rows.insert(rng.randint(1, len(rows)), blank)
    if rng.random() < 0.3:
        rows[:0] = [["Results"], []]
    buffer = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    text = buffer.getvalue().replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content, 1) if rng.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(200))
def test_a_random_dialect_reads_back_exactly(seed):
    rng = random.Random(seed)
    rows = 12_000 if seed % 10 == 0 else rng.randint(4, 40)
    positive = [True, False, *(rng.random() < 0.4 for _ in range(rows))]
    scores = [rng.choice([rng.random(), rng.gauss(0, 50), 0.5]) for _ in positive]

    table = open_table(Upload("t", written(rng, positive, scores)))
    choice = choose_columns(table)
    frame = table.read(choice.scores, [choice.label])

    assert frame[choice.scores[0]].to_list() == scores
    assert [label in (1, "yes") for label in frame[choice.label]] == positive
