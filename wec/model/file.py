"""The model file: a bundle of JSON and plain arrays. docs/model-file.md describes it."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from wec.data.corpus import Columns
from wec.data.near_copies import Fingerprints
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.errors import ModelFileError
from wec.model.migration import migrated
from wec.model.model import Model
from wec.model.release import __version__
from wec.store.atomic import atomic_write
from wec.store.bundle import Bundle, pack, prefixed, under, unpack
from wec.store.credentials import redacted
from wec.store.filesystems import locate
from wec.store.sharing import with_shared

FORMAT = 4


def to_bundle(model: Model) -> Bundle:
    combiner = model.combiner.to_bundle()
    arrays = prefixed("combiner", combiner.arrays) | prefixed("boilerplate", model.boilerplate)
    arrays |= prefixed("held_out", model.held_out) | prefixed("familiarity", model.familiarity)
    for name, own in model.representations.items():
        arrays |= prefixed(f"representations/{name}", own)
    for name, own in model.members.items():
        arrays |= prefixed(f"members/{name}", own)
    if model.fingerprints:
        arrays |= prefixed("fingerprints", asdict(model.fingerprints))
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
    bundle = migrated(bundle)
    info, arrays = bundle.info, bundle.arrays
    fingerprints = under("fingerprints", arrays)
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
        fingerprints=Fingerprints(**fingerprints) if fingerprints else None,
        boilerplate=under("boilerplate", arrays),
        familiarity=under("familiarity", arrays),
        held_out=under("held_out", arrays),
    )


def write_model(model: Model, uri: str) -> None:
    with atomic_write(uri) as file:
        file.write(pack(to_bundle(model)))


def read_model(uri: str) -> Model:
    shown = redacted(uri)
    try:
        data = _read_bytes(uri)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
        raise ModelFileError(f"There is no model file {shown}.") from error
    try:
        bundle = unpack(data)
        version = bundle.info["format"]
    except (ValueError, KeyError) as error:
        raise ModelFileError(f"{shown} is damaged, or is not a wec model.") from error
    del data  # a model may take much of the memory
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
    return filesystem.cat_file(path)
