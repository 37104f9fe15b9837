import gc
import os
import shutil
import sys
from functools import reduce

import polars as pl
import pytest
from engines.contract import SMALL, Contract, eventually, partitions, predictions

import rocsolid as rs

pytestmark = pytest.mark.skipif(
    not (shutil.which("java") or os.environ.get("JAVA_HOME")),
    reason="Spark needs Java 17 or later, and there is no java on the PATH",
)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.execution.arrow.localRelationThreshold": "0",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture
def spread(spark, tmp_path):
    def read(parts):
        paths = [str(tmp_path / f"part-{number}.parquet") for number in range(len(parts))]
        for part, path in zip(parts, paths, strict=True):
            part.write_parquet(path)
        schema = spark.read.parquet(paths[0]).schema
        return reduce(lambda a, b: a.union(b), map(spark.read.schema(schema).parquet, paths))

    return read


class TestOnSpark(Contract):
    memory = "2MB"  # each slice costs a task in every pass

    def collected(self, data):
        return data.toArrow()


def test_decimals_and_awkward_names(spread):
    frame = predictions().select("label", pl.col("coarse").cast(pl.Decimal(5, 1)).alias("v1.`p`"))
    expected = rs.auc(frame["label"], frame["v1.`p`"].cast(float))
    assert rs.roc("LABEL", "v1.`p`", spread([frame])).auc == expected


def test_columns_that_cannot_be_ranked_in_slices_are_refused(spread):
    frame = predictions(100).select(
        "label",
        long=pl.col("score").cast(pl.Decimal(30, 20)),
        pair=pl.concat_list("score", "coarse"),
    )
    with pytest.raises(rs.InputError, match="Cast it to 64-bit floats"):
        rs.roc("label", "long", spread([frame]))
    with pytest.raises(rs.InputError, match=r"holds array<double> values.*vector_to_array"):
        rs.roc("label", "pair", spread([frame]))


def test_a_frame_without_rows_is_refused(spread):
    with pytest.raises(rs.InputError, match="column 'label' has no rows"):
        rs.roc("label", "score", spread([predictions(10)]).where("score > 99"))


def test_spark_lets_go_with_the_analysis(spark, spread):
    def cached():
        gc.collect()
        return len(spark.sparkContext._jsc.getPersistentRDDs())

    analysis = rs.roc("label", "score", spread(partitions(predictions())), memory=SMALL)
    eventually(lambda: cached() == 1)
    del analysis
    eventually(lambda: cached() == 0)


def test_columns_are_never_collected_unasked(spread):
    data = spread([predictions(10)])
    for labels in (data["label"], data.select("label")):
        with pytest.raises(rs.InputError, match=r"y_true is a pyspark \w+, which is never"):
            rs.roc(labels, data["score"])
