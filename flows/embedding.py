"""A frozen encoder's part of the flow: only texts that no stored shard holds are embedded."""

from functools import cached_property

import numpy as np

from flows.runtime.runner import Job, Runner
from flows.unkeyed import unkeyed
from tasks.embeddings import embed, encoder, gather, read_index, text_keys, write_index
from tasks.provenance import code_digest, digest, part_digest
from wec.ensemble.members import Member
from wec.store.bundle import Arrays

_SHARD_CHARACTERS = 2**18
_MOST_CHARACTERS = 2000  # about what an encoder reads of one text


class Embedding:
    def __init__(self, runner: Runner, member: Member, corpus: Job, texts: list[str]) -> None:
        self._runner, self._member, self._corpus, self._texts = runner, member, corpus, texts
        self._code = part_digest(member.featuriser)
        # Stands for all that decides a text's vector.
        self.key = digest([self._code, code_digest(embed.make.__module__)])

    @property
    def share_left(self) -> float:
        return len(self._new_rows) / len(self._texts)

    def start(self, deadline: Job) -> tuple[Job, list[Job], Job]:
        """The jobs of the encoder's weights, of the new shards, and of all texts' vectors."""
        start, name = self._runner.start, self._member.representation
        options = self._member.options.get(name, {})
        weights = start(
            encoder, f"fetch {name}", code=self._code, representation=name, options=options
        )
        sizes = np.cumsum([min(len(self._texts[row]), _MOST_CHARACTERS) for row in self._new_rows])
        cuts = np.flatnonzero(np.diff(sizes // _SHARD_CHARACTERS)) + 1
        parts = np.split(self._new_rows, cuts) if len(self._new_rows) else []
        shards = [
            start(
                embed,
                f"embed {name} shard {number}",
                gpu=True,
                representation=name,
                encoder=weights,
                corpus=self._corpus.only(digest(self._keys[rows].tolist())),
                rows=unkeyed(rows.tolist(), self._corpus),
                deadline=deadline,
            )
            for number, rows in enumerate(parts, 1)
        ]
        if shards:
            new = {job.address: self._keys[rows] for job, rows in zip(shards, parts, strict=True)}
            write_index(self._runner.store, self.key, self._index | new)
        stored = {a: a for a, keys in self._index.items() if np.isin(keys, self._keys).any()}
        by_address = sorted((stored | {job.address: job for job in shards}).items())
        needed = [shard for _, shard in by_address]
        return (
            weights,
            shards,
            start(gather, f"features {name}", corpus=self._corpus, shards=needed),
        )

    @cached_property
    def _keys(self) -> np.ndarray:
        return text_keys(self._texts)

    @cached_property
    def _index(self) -> Arrays:
        return read_index(self._runner.store, self.key)

    @cached_property
    def _new_rows(self) -> np.ndarray:
        """The first row of each text that no shard holds, shortest first for even batches."""
        keys, rows = np.unique(self._keys, return_index=True)
        rows = rows[~np.isin(keys, np.concatenate([keys[:0], *self._index.values()]))]
        return rows[np.argsort([len(self._texts[row]) for row in rows], kind="stable")]
