"""Which pairs and sentences two collections share, whatever their order, case or punctuation."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.model import Model, stored_model
from sts_lib.models.transformers.second_opinion import SecondOpinion
from sts_lib.pair_model import PairModel
from sts_lib.text.plain import sentence_key


def pair_hashes(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """A row a pair: the 64-bit hashes of its two sentences. Their sum stands for the pair."""
    keys = (sentence_key(text).encode() for pair in zip(a, b, strict=True) for text in pair)
    digests = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(digests, "<u8").reshape(-1, 2)


class Fingerprints(NamedTuple):
    """Hashes, which a model keeps of its training data in place of the text."""

    pairs: np.ndarray
    sentences: np.ndarray

    @classmethod
    def of(cls, hashes: np.ndarray) -> Self:
        return cls(np.unique(hashes.sum(axis=1)), np.unique(hashes))

    @classmethod
    def load(cls, file: ArrayFile) -> Self:
        return cls(*(file.array(f"trained_{name}", np.uint64, None) for name in cls._fields))

    @classmethod
    def of_model(cls, model: PairModel) -> Self:
        """Empty for a model that sts did not train, since nothing is known of its data."""
        if isinstance(model, SecondOpinion):
            return cls.of_model(model.first).union(cls.of_model(model.second))
        if isinstance(model, Model):
            return cls.load(stored_model(model).arrays)
        return cls.of(np.empty((0, 2), np.uint64))

    def union(self, other: Self) -> Self:
        pairs = np.union1d(self.pairs, other.pairs)
        return type(self)(pairs, np.union1d(self.sentences, other.sentences))

    def stored(self) -> dict[str, np.ndarray]:
        return {f"trained_{name}": hashes for name, hashes in zip(self._fields, self, strict=True)}

    def has_pair(self, hashes: np.ndarray) -> np.ndarray:
        return np.isin(hashes.sum(axis=1), self.pairs)

    def has_a_sentence(self, hashes: np.ndarray) -> np.ndarray:
        return np.logical_or(*np.isin(hashes, self.sentences).T)
