"""A step that says where and when it ran."""

import os
import time

from threadpoolctl import threadpool_info

from tasks.step import step
from wec.bundle import Bundle


@step()
def look_around(store, number):
    began = time.time()
    time.sleep(0.2)
    threads = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return Bundle({"pid": os.getpid(), "span": [began, time.time()], "threads": threads})
