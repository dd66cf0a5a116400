"""What the deep learners and representations share. Their fields are their options."""

from abc import abstractmethod
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wec.deep import hub
from wec.errors import WecError
lazy from wec.deep import network

Precision = Literal["auto", "float32", "bfloat16"]


class DeepPart(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def model_post_init(self, context: Any) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise WecError(
                "Encoders, transformers and ULMFiT need the deep extra. "
                'In the folder of wec\'s source, run: pip install ".[deep]"'
            )

    def pin(self) -> dict[str, Any]:
        """Check what the part starts from, and return the options that name it exactly."""
        return {}

    @abstractmethod
    def fetch(self) -> None:
        """Download and import whatever the part needs, so that a trial does not time that."""

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        """The share of texts that are too long to read at once, and what is done with them."""
        return 0.0, ""


class Pretrained(DeepPart):
    """A part that starts from a Hugging Face model."""

    model: str = Field(min_length=1)  # a name on the hub, or a folder
    revision: str | None = None
    multilingual: str | None = None  # takes the place of `model` if the texts are not English
    tokens: int = Field(128, ge=16)
    precision: Precision = "auto"

    def pin(self) -> dict[str, Any]:
        model, revision = hub.identify(self.model, self.revision)
        return {"model": model, "revision": revision}

    def fetch(self) -> None:
        network.architecture(hub.download(self.model, self.revision))
