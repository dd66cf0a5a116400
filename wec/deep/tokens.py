"""A pretrained model's tokenizer, and the pieces of a long text that the model reads."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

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


@dataclass(frozen=True)
class Tokens:
    definition: str  # in the JSON of the tokenizers library
    prefix: str
    before: list[int]  # the special tokens around every piece
    after: list[int]
    pad: int
    limit: int  # the most tokens in a piece, all included

    @classmethod
    def from_folder(cls, folder: Path, limit: int, prefix: str = "") -> Self:
        with loading(f"the tokenizer in {folder}"):
            loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            tokenizer = loaded.backend_tokenizer
        if len(loaded) <= len(loaded.all_special_ids):
            raise InputError(f"{folder} has no tokenizer. Save one beside the model.")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        example = tokenizer.encode("a")
        own = [place for place, text in enumerate(example.sequence_ids) if text is not None]
        before, after = example.ids[: own[0]], example.ids[own[-1] + 1 :]
        pad = loaded.pad_token_id if loaded.pad_token_id is not None else loaded.eos_token_id
        positions = hub.read_json(folder / "config.json").get("max_position_embeddings") or 2**20
        limit = min(limit, loaded.model_max_length, positions - 2)  # RoBERTa reserves two
        return cls(tokenizer.to_str(), prefix, before, after, pad or 0, limit)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(**json_value(arrays["tokens"]))

    def to_arrays(self) -> Arrays:
        return {"tokens": json_array(asdict(self))}

    def ends(self, texts: Sequence[str]) -> list[np.ndarray]:
        """One piece for each text: all of it, or its head and tail."""
        return [self._framed(head_and_tail(ids, self._room)) for ids in self._encode(texts)]

    def windows(self, texts: Sequence[str], most: int) -> list[list[np.ndarray]]:
        """For each text, equal pieces that cover it, or `most` that are spread from end to end."""
        if most == 1:
            return [[piece] for piece in self.ends(texts)]
        found = []
        for ids in self._encode(texts):
            count = min(most, max(1, -(-len(ids) // self._room)))
            width = min(self._room, -(-len(ids) // count))
            starts = np.linspace(0, len(ids) - width, count).astype(int)
            found.append([self._framed(ids[start : start + width]) for start in starts])
        return found

    def share_too_long(self, texts: Sequence[str]) -> float:
        return sum(len(ids) > self._room for ids in self._encode(texts)) / len(texts)

    def _encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        # The prefix's last space belongs to the next word in most vocabularies.
        gap = self.prefix[len(self.prefix.rstrip()) :]
        for batch in batches(texts):
            valid = [gap + text.encode(errors="replace").decode() for text in batch]
            for each in self._tokenizer.encode_batch_fast(valid, add_special_tokens=False):
                yield each.ids

    def _framed(self, ids: list[int]) -> np.ndarray:
        return np.array([*self._opening, *ids, *self.after] or [self.pad], np.int32)

    @cached_property
    def _opening(self) -> list[int]:
        prefix = self._tokenizer.encode(self.prefix.rstrip(), add_special_tokens=False)
        return self.before + prefix.ids

    @cached_property
    def _room(self) -> int:
        room = self.limit - len(self._opening) - len(self.after)
        if room < 2:
            raise InputError(f"The prefix {json.dumps(self.prefix)} leaves no room for a text.")
        return room

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is just text
        return tokenizer
