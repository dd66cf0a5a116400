"""Reading the user's files. It happens in the flow's process, as workers may not see its disk."""

from typing import Any

from flows.runtime.runner import Job, Runner
from tasks.ingest import ingest
from wec.data.training_set import content_digest
from wec.settings.run import Run


def start_ingest(runner: Runner, run: Run) -> tuple[Job, dict[str, Any]]:
    """The finished job, and its corpus."""
    corpus = runner.start(ingest, "ingest", here=True, **files(run.data, run))
    return corpus, runner.store.read(corpus.address).info


def files(sources: tuple[str, ...], run: Run) -> dict[str, Any]:
    """The inputs of a step that reads files. Their content, not just their names, is its key."""
    content = content_digest(sources, run.reading)
    return {"sources": sources, "reading": run.reading.model_dump(), "content": content}
