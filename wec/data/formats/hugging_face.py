"""The names of numbered classes, which Hugging Face keeps in a Parquet file's metadata."""

import json
from typing import Any

from wec.data.values import tidy


def class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[str, str]]:
    """The name of each number, by column. -1 marks a row without a label."""
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: {"-1": ""} | {str(number): tidy(name) for number, name in enumerate(names)}
            for column, feature in features.items()
            if (names := _names(feature))
        }
    except AttributeError, LookupError, RecursionError, TypeError, ValueError:
        return {}  # the columns are readable without it


def _names(feature: Any) -> list[str] | None:
    """Of a ClassLabel, or of a list of them."""
    if isinstance(feature, list):
        return _names(feature[0])
    if feature.get("_type") in ("List", "LargeList", "Sequence"):
        return _names(feature["feature"])
    return feature.get("names") if feature.get("_type") == "ClassLabel" else None
