"""A Hugging Face network, from a folder or from a model file. Only transformers' own code runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from wec.deep import hardware, hub
from wec.deep.arrays import json_array, json_value, weight_arrays, weight_tensors
from wec.deep.torch_file import read_tensors
from wec.errors import InputError, ModelFileError, WecError
from wec.store.bundle import Arrays

# With these a configuration names code to fetch, or other files to read.
_UNSAFE_KEYS = ("auto_map", "_implementation", "quantization_config", "transformers_weights")


def architecture(folder: Path, classes: int | None = None, **changes: Any) -> tuple[Any, Any]:
    """The class and the configuration of the bare network, or of a classifier of `classes`."""
    values = hub.read_json(folder / "config.json") | changes
    if classes:
        values |= {"id2label": dict(enumerate(map(str, range(classes)))), "label2id": None}
        values |= {"num_labels": classes, "problem_type": None}
    return _architecture(values, classifier=bool(classes))


def from_folder(
    folder: Path, classes: int | None = None, layers: int | None = None, **changes: Any
) -> Any:
    """Only the head and the pooler may be new. transformers would fill any gap at random."""
    kind, config = architecture(folder, classes, **changes)
    with loading(folder):
        if layers:  # each configuration maps this name to its own
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        pickled = folder / "pytorch_model.bin"  # may be in the format that torch refuses to read
        is_pickled = pickled.is_file() and not any(folder.glob("model*.safetensors"))
        network, report = kind.from_pretrained(
            None if is_pickled else folder,
            config=config,
            state_dict=read_tensors(pickled) if is_pickled else None,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    body = "" if network.base_model is network else f"{network.base_model_prefix}."
    new = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    if lacking := sorted(name for name in new if name.startswith(body) and "pooler" not in name):
        raise InputError(
            f"{folder} lacks {len(lacking)} of the weights that its config.json describes, "
            f"such as {lacking[0]}. Download the model again, or choose another."
        )
    return network


def precision(network: Any, asked: str, *, int8: bool = False) -> str:
    chosen = hardware.choose_precision(asked, int8=int8)
    # DeBERTa masks attention with the lowest float32, which overflows bfloat16.
    overflows = chosen == "bfloat16" and network.config.model_type.startswith("deberta")
    return "float32" if overflows else chosen


def to_arrays(network: Any) -> Arrays:
    config = {name: value for name, value in network.config.to_dict().items() if name[0] != "_"}
    return {"config": json_array(config), **weight_arrays(network)}


def from_arrays(arrays: Arrays, *, classifier: bool) -> Any:
    kind, config = _architecture(json_value(arrays["config"]), classifier=classifier)
    with loading("the saved network"):
        network, report = kind.from_pretrained(
            None,
            config=config,
            state_dict=weight_tensors(arrays),
            dtype=torch.float32,
            output_loading_info=True,
        )
    if report["missing_keys"]:
        raise ModelFileError(
            f"This release of transformers expects other weights of {config.model_type} than "
            f"were saved. Install transformers {config.transformers_version}, or train again."
        )
    return network.eval()


def _architecture(values: dict[str, Any], *, classifier: bool) -> tuple[Any, Any]:
    name = str(values.get("model_type"))
    if name not in transformers.CONFIG_MAPPING:
        raise InputError(
            f"transformers has no architecture {name!r}, and wec never runs a model's own code. "
            "Choose another model, or upgrade transformers."
        )
    safe = {key: value for key, value in values.items() if not any(w in key for w in _UNSAFE_KEYS)}
    config = transformers.CONFIG_MAPPING[name].from_dict(safe)
    kinds = (
        [transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING]
        if classifier
        else [transformers.MODEL_FOR_TEXT_ENCODING_MAPPING, transformers.MODEL_MAPPING]
    )
    for mapping in kinds:
        if type(config) in mapping:
            kind: Any = mapping[type(config)]
            kind = kind[0] if isinstance(kind, tuple) else kind
            if kind.main_input_name == "input_ids":
                return kind, config
    raise InputError(f"A {name} model cannot {'classify' if classifier else 'encode'} texts.")


@contextmanager
def loading(what: object) -> Iterator[None]:
    """No reports on unused weights, no progress bars, and one line if the files are bad."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except WecError, MemoryError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors each have their own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot load {what}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
