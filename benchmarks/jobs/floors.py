"""What Spark takes by itself, in the session that topictide would start.

python -m benchmarks.jobs.floors copy INPUT OUT    read JSON Lines and write one Delta table
python -m benchmarks.jobs.floors follow FOLDER OUT an empty stateful query that writes one Delta table
python -m benchmarks.jobs.floors lda INPUT SECONDS  MLlib's LDA on one window; writes its time to a file
"""

import sys
import time
from pathlib import Path

from topictide.spark.session import get_session

SCHEMA = "id string, timestamp timestamp, text string, labels array<string>"


def copy(source: str, out: str) -> None:
    get_session().read.json(source, SCHEMA).write.format("delta").save(out)


def follow(folder: str, out: str) -> None:
    def pass_on(key, chunks, state):
        state.update((0,))
        yield from (chunk[["id"]] for chunk in chunks)

    spark = get_session()
    spark.conf.set("spark.sql.shuffle.partitions", 1)
    feed = spark.readStream.json(folder, SCHEMA).selectExpr("id", "0 AS feed").groupBy("feed")
    rows = feed.applyInPandasWithState(pass_on, "id string", "count long", "append", "NoTimeout")
    writer = rows.writeStream.format("delta").option("checkpointLocation", f"{out}/checkpoint")
    writer.start(f"{out}/story_documents").awaitTermination()


def lda(source: str, result: str) -> None:
    from pyspark.ml import Pipeline
    from pyspark.ml.clustering import LDA
    from pyspark.ml.feature import CountVectorizer, RegexTokenizer, StopWordsRemover
    from pyspark.sql import SparkSession

    # MLlib computes in the JVM, so it gets Spark's own JVM settings and enough memory.
    spark = SparkSession.builder.config("spark.driver.memory", "4g").getOrCreate()
    documents = spark.read.json(source, SCHEMA).repartition(spark.sparkContext.defaultParallelism).cache()
    documents.count()
    began = time.perf_counter()
    stages = [
        RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
        StopWordsRemover(inputCol="words", outputCol="kept"),
        CountVectorizer(inputCol="kept", outputCol="features", minDF=2),
        LDA(k=400, seed=0),
    ]
    Pipeline(stages=stages).fit(documents).transform(documents).write.format("noop").mode("overwrite").save()
    Path(result).write_text(str(time.perf_counter() - began))


if __name__ == "__main__":
    {"copy": copy, "follow": follow, "lda": lda}[sys.argv[1]](*sys.argv[2:])
