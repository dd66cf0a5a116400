"""How much faster two one-thread Dask workers fit the members than one.

    python benchmarks/workers.py DATA_FOLDER [--set newsgroups4] [--preset paper]

Each count of workers gets new processes and an empty store, after a small run that warms them up.
The fitting stage lasts from the first fit's start to the last one's end, as Prefect records them.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

os.environ["PREFECT_LOGGING_LEVEL"] = "ERROR"

from flows.runtime.api import prefect_api  # isort: skip (it turns Prefect's analytics off)
from distributed import Client
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter

from flows.train import train

EXAMPLE = Path(__file__).parents[1] / "examples" / "tickets.csv"
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def cluster(folder: Path, workers: int) -> Iterator[tuple[str, psutil.Process]]:
    """The scheduler's address and its process."""
    file = str(folder / "scheduler.json")
    commands = [
        ["scheduler", "--port", "0"],
        *[["worker", "--nthreads", "1", "--no-nanny"]] * workers,
    ]
    with ExitStack() as stack:
        processes = []
        for command in commands:
            full = [sys.executable, "-m", "dask", *command, *PRIVATE, "--scheduler-file", file]
            processes.append(stack.enter_context(subprocess.Popen(full, stderr=subprocess.DEVNULL)))
            stack.callback(processes[-1].kill)
        with Client(scheduler_file=file, set_as_default=False) as client:
            client.wait_for_workers(workers)
            address = client.scheduler.address
        yield address, psutil.Process(processes[0].pid)


def fitting_seconds(data: Path, **settings: object) -> float:
    state = train(str(data), return_state=True, **settings)
    count = state.result()["tasks_run"]
    wanted = FlowRunFilter(id={"any_": [state.state_details.flow_run_id]})
    with get_client(sync_client=True) as client:
        runs = []
        while sum(bool(run.end_time) for run in runs) < count:
            time.sleep(0.5)
            runs = client.read_task_runs(flow_run_filter=wanted)
    fits = [run for run in runs if run.name.startswith("fit ")]
    return (max(r.end_time for r in fits) - min(r.start_time for r in fits)).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", default="newsgroups4")
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--members", help="Default: the preset's.")
    given = parser.parse_args()
    data, seconds = given.folder / given.set / "train.csv.gz", {}
    with tempfile.TemporaryDirectory() as top, prefect_api(Path(top, "api"), local_workers=False):
        for workers in (1, 2):
            (folder := Path(top, str(workers))).mkdir()
            with cluster(folder, workers) as (address, scheduler):
                settings = {"preset": given.preset, "members": given.members, "cluster": address}
                train(str(EXAMPLE), store=str(folder / "warm"), folds=2, **settings)
                before = scheduler.memory_info().rss
                seconds[workers] = fitting_seconds(data, store=str(folder / "store"), **settings)
                grown = (scheduler.memory_info().rss - before) / 1e6
            print(f"{workers}: {seconds[workers]:.1f} s fitting; scheduler grew {grown:.0f} MB.")
    print(f"Two workers are {seconds[1] / seconds[2]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
