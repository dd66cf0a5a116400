"""The model file: a bundle of JSON and plain arrays. docs/model-file.md describes it."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from wec.data.corpus import Columns
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.errors import ModelFileError
from wec.learners.registry import LEARNERS
from wec.model.model import Model
from wec.model.release import __version__
from wec.store.atomic import atomic_write
from wec.store.bundle import Bundle, pack, prefixed, under, unpack
from wec.store.credentials import redacted
from wec.store.filesystems import locate, storage_faults
from wec.store.sharing import with_shared

FORMAT = 3


def to_bundle(model: Model) -> Bundle:
    combiner = model.combiner.to_bundle()
    arrays = prefixed("combiner", combiner.arrays)
    for name, own in model.representations.items():
        arrays |= prefixed(f"representations/{name}", own)
    for name, own in model.members.items():
        arrays |= prefixed(f"members/{name}", own)
    info = {
        "format": FORMAT,
        "written_by": __version__,
        "classes": model.classes,
        "label_dtype": model.label_dtype,
        "representations": list(model.representations),
        "members": list(model.members),
        "combiner": combiner.info,
        "columns": model.columns and asdict(model.columns),
        "training": model.training,
    }
    return Bundle(info, arrays)


def from_bundle(bundle: Bundle) -> Model:
    info, arrays = bundle.info, bundle.arrays
    for learner in (Member.named(name).learner for name in info["members"]):
        if info["format"] == 1 and learner in LEARNERS.yielding and LEARNERS.is_built_in(learner):
            raise ModelFileError(
                f"This model has your own learner {learner!r}. "
                "Name the module that registers it in WEC_PLUGINS."
            )
    return Model(
        classes=info["classes"],
        representations={
            name: under(f"representations/{name}", arrays) for name in info["representations"]
        },
        members={
            str(Member.named(name)): under(f"members/{name}", arrays) for name in info["members"]
        },
        combiner=Combiner.from_bundle(Bundle(info["combiner"], under("combiner", arrays))),
        columns=info["columns"] and Columns(**info["columns"]),
        training=info["training"],
        label_dtype=info["label_dtype"],
    )


def write_model(model: Model, uri: str) -> None:
    with atomic_write(uri) as file:
        file.write(pack(to_bundle(model)))


def read_model(uri: str) -> Model:
    shown = redacted(uri)
    try:
        bundle = unpack(_read_bytes(uri))
        version = bundle.info["format"]
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ModelFileError(f"There is no model file {shown}.") from error
    except (ValueError, KeyError) as error:
        raise ModelFileError(f"{shown} is damaged, or is not a wec model.") from error
    if version > FORMAT:
        raise ModelFileError(
            f"{shown} has model format {version}, and this wec reads up to {FORMAT}. Upgrade wec."
        )
    try:
        bundle = with_shared(bundle, lambda path: unpack(_read_bytes(_beside(uri, path))))
    except (FileNotFoundError, ValueError) as error:
        raise ModelFileError(
            f"{shown} shares an encoder's weights within its store, and they are missing or "
            "damaged. To move a stored model, use `wec models export`."
        ) from error
    return from_bundle(bundle)


def file_digest(uri: str) -> str:
    return hashlib.sha256(_read_bytes(uri)).hexdigest()


def _beside(uri: str, path: str) -> str:
    if "://" in uri:
        return f"{uri.rpartition('/')[0]}/{path}"
    return str(Path(uri).expanduser().resolve().parent / path)


def _read_bytes(uri: str) -> bytes:
    if "://" not in uri:
        return Path(uri).expanduser().read_bytes()
    filesystem, path = locate(uri)
    with storage_faults(redacted(uri)):
        return filesystem.cat_file(path)
