"""The Prefect events that a team can hang notifications on."""

from typing import Any

from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State
from prefect.events import emit_event


def emit(what: str, model: str, message: str, related: list[dict[str, str]] | None = None) -> None:
    emit_event(
        f"wec.{what}",
        {"prefect.resource.id": f"wec.model.{model}", "prefect.resource.name": model},
        related=related,
        payload={"message": message},
    )


def emit_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """A flow's hook for failures and crashes."""
    model = flow_run.parameters.get("name") or flow_run.parameters.get("model") or flow.name
    run = {"prefect.resource.id": f"prefect.flow-run.{flow_run.id}"}
    run |= {"prefect.resource.role": "flow-run", "prefect.resource.name": flow_run.name}
    emit("run.failed", model, state.message or "The run failed.", [run])
