"""One Spark in local mode for all the tests, since it takes longer to start than most do to run."""

import os
import socket
import sys

import pytest
from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="session")
def connect_port():
    with socket.create_server((LOOPBACK, 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="session")
def spark(connect_port, tmp_path_factory):
    os.environ.update(SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": connect_port,
        "spark.sql.execution.arrow.maxRecordsPerBatch": 500,
        "spark.sql.session.timeZone": "America/Los_Angeles",
        "spark.sql.shuffle.partitions": 3,
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    # With one core, every task comes to the same worker process.
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
        yield session
