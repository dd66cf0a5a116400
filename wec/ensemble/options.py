"""The settings of the weight search. The defaults here are the paper's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from wec.target.metrics import Metric

Pooling = Literal["linear", "log"]


class Swarm(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    particles: int = Field(
        50, ge=1, le=10_000, description="How many weightings are tried at once."
    )
    iterations: int = Field(100, ge=0, le=100_000, description="How often the particles move.")
    inertia: float = Field(0.9, ge=0, description="How much of its speed a particle keeps.")
    social: float = Field(1.494, ge=0, description="The pull of the swarm's best position.")
    cognitive: float = Field(1.494, ge=0, description="The pull of a particle's own best position.")


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    metric: Metric = Field(
        "accuracy", description="What the weights are chosen for. The default is accuracy."
    )
    pooling: Pooling = Field(
        "linear",
        description="linear: add supports, from a random start, as in the paper. "
        "log: add the logarithms of calibrated supports, starting from a regularised fit.",
    )
    drop_below: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="Log pooling drops members with less than this share of the total weight.",
    )
    swarm: Swarm = Field(
        Swarm(), description="The particle swarm. The preset fills in what is left empty."
    )
