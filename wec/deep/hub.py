"""Finds pretrained models, on the Hugging Face hub or in a folder."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy from huggingface_hub import errors, hf_hub_download, snapshot_download
lazy from huggingface_hub.utils import disable_progress_bars

from wec.errors import InputError, WecError

# Settings, vocabularies and weights. Code is not even downloaded.
_FILES = ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors"]
_OLD_WEIGHTS = "pytorch_model*.bin"


def identify(model: str, revision: str | None) -> tuple[str, str]:
    """A name and its commit, or a folder's full path and a digest of its files."""
    if folder := _folder(model):
        patterns = [*_FILES, _OLD_WEIGHTS, "*/config.json"]
        return str(folder), digest_files(sorted(f for p in patterns for f in folder.glob(p)))

    with _explaining(model):
        return model, Path(hf_hub_download(model, "config.json", revision=revision)).parent.name


def download(model: str, revision: str | None) -> Path:
    """The folder of the model's files."""
    if folder := _folder(model):
        return folder

    with _explaining(model):
        folder = Path(snapshot_download(model, revision=revision, allow_patterns=_FILES))
        if not any(folder.glob("*.safetensors")):
            snapshot_download(model, revision=revision, allow_patterns=_OLD_WEIGHTS)
    return folder


def read_json(path: Path) -> Any:
    """An empty mapping if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def digest_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _folder(model: str) -> Path | None:
    path = Path(model).expanduser()
    if (path / "config.json").is_file():
        return path.resolve()
    if path.is_absolute() or model.startswith("."):
        raise InputError(f"{model} is not a model's folder: there is no config.json in it.")
    return None


@contextmanager
def _explaining(model: str) -> Iterator[None]:
    try:
        with disable_progress_bars():
            yield
    except (errors.HFValidationError, errors.HTTPError, OSError) as error:
        answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        refused = answer is not None and answer.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError):
            raise InputError(
                f"The Hugging Face hub has no model {model!r} that you may read. Check the name "
                "and the revision, or set HF_TOKEN if the model is private or gated."
            ) from error
        if getattr(error, "errno", None):  # the disk's fault, not the hub's
            raise
        raise WecError(
            f"Cannot reach the Hugging Face hub to download {model!r}. Check the connection, "
            "or give a folder that holds the model."
        ) from error
