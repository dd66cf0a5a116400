"""A pretrained model's tokenizer, and the pieces of a long text that the model reads."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from wec.deep import hub
from wec.deep.arrays import json_array, json_value
from wec.deep.batching import head_and_tail
from wec.deep.network import loading
from wec.errors import InputError
from wec.features.batch import batches
from wec.store.bundle import Arrays

_SETTINGS_FILES = (
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
)


@dataclass(frozen=True)
class Tokens:
    # The JSON of the tokenizers library; or, of a tokenizer in Python, each file in base 64.
    definition: str | dict[str, str]
    prefix: str
    before: list[int]  # the special tokens around every piece
    after: list[int]
    pad: int
    limit: int  # the most tokens in a piece, all included

    @classmethod
    def from_folder(cls, folder: Path, limit: int, prefix: str = "") -> Self:
        with loading(f"the tokenizer in {folder}"):
            loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if len(loaded) <= len(loaded.all_special_ids):
                raise InputError(f"{folder} has no tokenizer. Save one beside the model.")
            whole, own = loaded.encode("a"), loaded.encode("a", add_special_tokens=False)
            start = next(at for at in range(len(whole)) if whole[at : at + len(own)] == own)
            definition = _definition(loaded, folder)
        before, after = whole[:start], whole[start + len(own) :]
        pad = loaded.pad_token_id if loaded.pad_token_id is not None else loaded.eos_token_id
        positions = hub.read_json(folder / "config.json").get("max_position_embeddings") or 2**20
        limit = min(limit, loaded.model_max_length, positions - 2)  # RoBERTa reserves two
        return cls(definition, prefix, before, after, pad or 0, limit)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(**json_value(arrays["tokens"]))

    def to_arrays(self) -> Arrays:
        return {"tokens": json_array(asdict(self))}

    def head_and_tail(self, texts: Sequence[str]) -> list[np.ndarray]:
        """One piece for each text: all of it, or its head and tail."""
        return [
            self._with_special_tokens(head_and_tail(ids, self._room)) for ids in self._encode(texts)
        ]

    def windows(self, texts: Sequence[str], most: int) -> list[list[np.ndarray]]:
        """For each text, equal pieces that cover it, or `most` that are spread from end to end."""
        if most == 1:
            return [[piece] for piece in self.head_and_tail(texts)]
        found = []
        for ids in self._encode(texts):
            count = min(most, max(1, -(-len(ids) // self._room)))
            width = min(self._room, -(-len(ids) // count))
            starts = np.linspace(0, len(ids) - width, count).astype(int)
            found.append(
                [self._with_special_tokens(ids[start : start + width]) for start in starts]
            )
        return found

    def share_too_long(self, texts: Sequence[str]) -> float:
        return sum(len(ids) > self._room for ids in self._encode(texts)) / len(texts)

    def _encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        # The prefix's last space belongs to the next word in most vocabularies.
        gap = self.prefix[len(self.prefix.rstrip()) :]
        for batch in batches(texts):
            valid = [gap + text.encode(errors="replace").decode() for text in batch]
            yield from self._tokenize(valid)

    def _with_special_tokens(self, ids: list[int]) -> np.ndarray:
        return np.array([*self._leading_ids, *ids, *self.after] or [self.pad], np.int32)

    @cached_property
    def _leading_ids(self) -> list[int]:
        return self.before + self._tokenize([self.prefix.rstrip()])[0]

    @cached_property
    def _room(self) -> int:
        room = self.limit - len(self._leading_ids) - len(self.after)
        if room < 2:
            raise InputError(f"The prefix {json.dumps(self.prefix)} leaves no room for a text.")
        return room

    @cached_property
    def _tokenize(self) -> Callable[[list[str]], list[list[int]]]:
        """Adds no special token, and reads "[SEP]" in a user's text as plain text."""
        if isinstance(self.definition, dict):
            slow = _python_tokenizer(self.definition)
            options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
            return lambda texts: [slow.encode(text, **options) for text in texts]
        fast = Tokenizer.from_str(self.definition)
        fast.encode_special_tokens = True
        return lambda texts: [
            each.ids for each in fast.encode_batch_fast(texts, add_special_tokens=False)
        ]


def _definition(loaded: Any, folder: Path) -> str | dict[str, str]:
    if fast := getattr(loaded, "backend_tokenizer", None):
        fast.no_padding()
        fast.no_truncation()
        return fast.to_str()
    # The original files, since BERTweet's `save_pretrained` writes merges that it then misreads.
    paths = [folder / name for name in (*_SETTINGS_FILES, *loaded.vocab_files_names.values())]
    return {path.name: b64encode(path.read_bytes()).decode() for path in paths if path.is_file()}


def _python_tokenizer(files: dict[str, str]) -> Any:
    with TemporaryDirectory() as folder, loading("the saved tokenizer"):
        for name, content in files.items():
            Path(folder, Path(name).name).write_bytes(b64decode(content))
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
