"""A frozen encoder: the representation that gives each text one vector."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from wec.deep import hub
from wec.deep.part import Pretrained
from wec.features.protocol import Transform
from wec.store.bundle import Arrays
lazy from wec.deep import embedding, hardware, network
lazy from wec.deep.arrays import json_array
lazy from wec.deep.tokens import Tokens

_POOLINGS = {"cls": "cls", "lasttoken": "last", "max": "max"}  # by sentence-transformers' names


class Encoder(Pretrained):
    windows: int = Field(3, ge=1)  # the most pieces of one text
    layers: int | None = Field(None, ge=1)  # stop after this many
    pooling: Literal["mean", "cls", "last", "max"] | None = None  # default: the model's own
    prefix: str | None = None  # default: the model's own

    def arrays(self) -> Arrays:
        """All that `load` needs. It does not depend on any text."""
        folder = hub.download(self.model, self.revision)
        with hardware.exclusive(
            seed=0
        ):  # a pooler that the files lack, and nothing uses, is random
            weights = network.to_arrays(network.from_folder(folder, layers=self.layers))
        settings = self.model_dump() | {"pooling": self.pooling or _own_pooling(folder)}
        return {"settings": json_array(settings), **self._tokens().to_arrays(), **weights}

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, np.ndarray]:
        arrays = self.arrays()
        return arrays, self.load(arrays)(texts)

    def load(self, arrays: Arrays) -> Transform:
        return embedding.Embedder(arrays)

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        tokens = self._tokens()
        return tokens.share_too_long(texts), (
            f"{tokens.limit} tokens. It averages up to {self.windows} windows of each, "
            "spread from start to end"
        )

    def _tokens(self) -> Tokens:
        folder = hub.download(self.model, self.revision)
        prefix = _own_prefix(self.model, folder) if self.prefix is None else self.prefix
        return Tokens.from_folder(folder, self.tokens, prefix)


def _own_pooling(folder: Path) -> str:
    for module in hub.read_json(folder / "modules.json"):
        if module["type"].endswith("Pooling"):
            config = hub.read_json(folder / Path(module["path"]).name / "config.json")
            modes = [config.get("pooling_mode"), *(key for key, on in config.items() if on is True)]
            for name, pooling in _POOLINGS.items():
                if any(re.match(f"(pooling_mode_)?{name}", str(mode)) for mode in modes):
                    return pooling
    return "mean"


def _own_prefix(model: str, folder: Path) -> str:
    config = hub.read_json(folder / "config_sentence_transformers.json")
    prompts = {name.lower(): text for name, text in (config.get("prompts") or {}).items()}
    default = str(config.get("default_prompt_name")).lower()
    # The E5 family states its prefix in prose alone.
    stated = "query: " if re.search(r"\be5-(small|base|large)", Path(model).name) else ""
    return prompts.get("classification") or prompts.get(default) or stated
