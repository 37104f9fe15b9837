"""Random small tables, clean and not, in batches of a few rows: where the edges all meet."""

import numpy as np
import polars as pl
import pytest
from engines.contract import assert_same

import rocsolid as rs
from rocsolid.engines import study
from rocsolid.inference.curves import RowsNeededError


def table_and_arguments(rng):
    n = int(rng.integers(1, 40))

    def cells(values, *faults):
        """Draw from `values`, and in some tables from one of the `faults` too."""
        pool = [*values * 3, *(fault for fault in faults if rng.random() < 0.15)]
        return pl.Series(
            [pool[i] for i in rng.integers(len(pool), size=n)], dtype=pl.Series(values).dtype
        )

    shares = [0.0, -0.0, 0.25, 0.5, 1.0]
    frame = pl.DataFrame(
        {
            "bit": cells([0, 1], None, 2),
            "flag": cells([0, 1], None),
            "word": cells(["a", "b"], None, "c"),
            "a": cells([*shares, -np.inf, np.inf], None, np.nan),
            "b": cells(shares, None),
            "c": cells(shares),
            "weight": cells([0.1, 2.0, 0.0], None, -1.0, np.inf),
            "times": cells([1.0, 50.0, 0.0], 0.5),
            "site": cells(["x", "y", "z"], None),
            "fold": cells([1.5, 2.0], np.nan),
        }
    ).with_columns(rest=1 - pl.col("c"))
    if rng.random() < 0.5:
        frame = frame.sort(rng.choice(["bit", "word", "site", "a"]))

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    arguments = one_of(
        {"y_true": "bit", "y_score": "a"},
        {"y_true": "bit", "y_score": ["a", "b"], "lower": "b"},
        {"y_true": "word", "y_score": {"model": "a"}, "pos_label": "b"},
        {"y_true": "word", "y_score": ["a", "b", "c"]},
        {"y_true": "bit", "y_score": ["rest", "c"], "classes": [0, 1]},
        {"y_true": ["bit", "flag"], "y_score": ["a", "b"]},
    )
    return frame, arguments | {
        "sample_weight": one_of(None, "weight"),
        "count": one_of(None, None, "times"),
        "by": one_of(None, "site", ["site", "fold"]),
        "nan_policy": one_of("raise", "omit", "omit"),
    }


def outcome(**arguments):
    try:
        return rs.roc(**arguments)
    except rs.InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(75))
def test_the_result_or_the_refusal_is_the_one_in_memory(seed, tmp_path, monkeypatch):
    frame, arguments = table_and_arguments(np.random.default_rng(seed))
    frame.write_parquet(path := tmp_path / "rows.parquet")
    expected = outcome(data=path, **arguments)

    monkeypatch.setattr(study, "_MOST_ROWS_AT_ONCE", 3 + seed % 10)
    monkeypatch.setattr("rocsolid.engines.budget.MOST_ROWS", 0)
    found = outcome(data=path, **arguments)
    if isinstance(expected, str):
        assert found == expected
        return
    with pytest.raises(RowsNeededError):
        found.curve()
    assert_same(found.summary(), expected.summary())
    assert_same(found.hull(), expected.hull())
    assert found.notes == expected.notes
