"""What the Prefect UI says of a whole run: its name in the list of runs, and its summary."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from prefect import get_client, get_run_logger
from prefect.runtime import flow_run

from flows.reporting.artifacts import show_text
from tasks.wording import for_reader
from wec.evaluation.scores import shown_splits
from wec.settings.run import Run

_GENERATED_NAME = re.compile(r"[a-z]+-[a-z]+|[A-Z][a-z]+-[A-Z][a-z]+")  # such as quiet-otter


def summarise_run(title: str, lines: Sequence[str], notes: Sequence[str]) -> None:
    if _GENERATED_NAME.fullmatch(flow_run.name):  # a name that the user chose stays
        with get_client(sync_client=True) as client:
            client.set_flow_run_name(flow_run.id, re.sub(r"[\x00-\x1f]", " ", title))
    show_text("summary", title, [*lines, *notes])
    for line in [title, *lines, *map(for_reader, notes)]:
        get_run_logger().info("%s", line)


def summarise_training(run: Run, result: dict[str, Any]) -> None:
    held_out = "on the newest rows" if run.time else "out of fold"
    splits = {f"on {name} rows": own for name, own in shown_splits(result.get("test")).items()}
    splits[held_out] = result["validation"]
    scores = [f"{run.metric} {own[run.metric]:.1%} {where}" for where, own in splits.items()]
    title = f"{data_name(run.data)}, {scores[0]}"
    lines = [
        f"Trained on {result['rows']:,} rows in {len(result['classes']):,} classes.",
        f"Scores: {'; '.join(scores)}.",
        f"Model: {result['model']}",
        f"Report: {result['report']}",
    ]
    if "version" in result:
        title = f"{result['name']}@{result['version']} {result['promotion']}: {title}"
        lines.insert(0, result["verdict"])
    summarise_run(title, lines, result["notes"])


def data_name(sources: Sequence[str]) -> str:
    """With its folder, as many files are called train.csv."""
    name = "/".join(PurePosixPath(sources[0]).parts[-2:])
    return f"{name} and {len(sources) - 1} more" if sources[1:] else name
