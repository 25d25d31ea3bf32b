"""Which pairs and sentences two collections share, whatever their order, case or punctuation."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.text.plain import sentence_key


def sentence_hashes(texts: Sequence[str]) -> np.ndarray:
    digests = (
        hashlib.blake2b(sentence_key(text).encode(), digest_size=8).digest() for text in texts
    )
    return np.frombuffer(b"".join(digests), "<u8")


class Fingerprints(NamedTuple):
    """64-bit hashes, which a model keeps of its training data in place of the text."""

    pairs: np.ndarray
    sentences: np.ndarray

    @classmethod
    def of(cls, a: Sequence[str], b: Sequence[str]) -> Self:
        first, second = sentence_hashes(a), sentence_hashes(b)
        return cls(np.unique(first + second), np.union1d(first, second))

    @classmethod
    def load(cls, file: ArrayFile) -> Self:
        return cls(*(file.array(f"trained_{name}", np.uint64, None) for name in cls._fields))

    def stored(self) -> dict[str, np.ndarray]:
        return {f"trained_{name}": hashes for name, hashes in zip(self._fields, self, strict=True)}

    def shared_with(self, a: Sequence[str], b: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each pair: whether it is one of these, and whether either of its sentences is."""
        first, second = sentence_hashes(a), sentence_hashes(b)
        return np.isin(first + second, self.pairs), np.isin(first, self.sentences) | np.isin(
            second, self.sentences
        )
