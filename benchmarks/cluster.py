"""Enumeration on Dask, beside the same number of threads."""

import os
from unittest import mock

from distributed import Client, LocalCluster

import zellner as zn
from benchmarks.timing import row, table, timed


def rows():
    data, private = table(200, 32, effects=()), {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with mock.patch.dict(os.environ, ZELLNER_THREADS="2"):
        threads = timed(lambda: zn.compare("y ~ .", data), 1, warm=False)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": private}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        zn.compare("y ~ .", data.iloc[:, :25], executor=client)
        workers = timed(lambda: zn.compare("y ~ .", data, executor=client), 1, warm=False)
    yield row("2^32 models, pure noise, on two Dask workers", workers, "zellner on two threads", threads)
