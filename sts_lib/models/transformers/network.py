"""A transformer in memory, which takes any number of texts from any number of threads."""

import math
from collections.abc import Callable, Iterator, Sequence
from threading import RLock
from typing import Any

import numpy as np

from sts_lib.errors import StsError
from sts_lib.models.transformers.library import ENCODER, open_network
from sts_lib.models.transformers.prompts import own_prompt
from sts_lib.models.transformers.weights import Weights, entailment_output
from sts_lib.stopping import raise_if_stopped

BATCH_TOKENS = 1024
KEPT_BYTES = 64 << 20
_LONGEST = 1 << 20
"""Given to the tokenizer as its limit, so that it counts a long text and says nothing."""


class Network:
    """It pickles as its `weights`, and is opened on first use.

    Threads take turns, a batch at a time: the tokenizer cannot be shared, and PyTorch has threads
    of its own. It runs in float32, since in int8 or bfloat16 a result depends on its batch.
    """

    def __init__(self, kind: str, weights: Weights, prompted: bool = True) -> None:
        self.kind, self.weights, self._prompted = kind, weights, prompted
        self._turn = RLock()
        self._opened: Any = None
        self._embedded: dict[str, tuple[np.ndarray, bool]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.kind, self.weights, self._prompted)

    @property
    def prompt(self) -> str:
        """The prompt that sts puts before each text. The library adds a default one by itself."""
        network = self._open()
        if self.kind != ENCODER or network.default_prompt_name or not self._prompted:
            return ""
        return own_prompt(self.weights.name, network.prompts)

    @property
    def outputs(self) -> int:
        """The number of a cross-encoder's outputs."""
        return int(self._open().num_labels)

    @property
    def entailment(self) -> int | None:
        return entailment_output(self._open().config.id2label)

    @property
    def _is_static(self) -> bool:
        """A table of vectors has no limit of its own, and a tokenizer of the plainer class."""
        return math.isinf(self._open().max_seq_length)

    def vocabulary(self, most: int) -> list[str]:
        """Pieces from all over it, as they stand in a text."""
        with self._turn:
            tokenizer = self._open().tokenizer
            ids = np.unique(np.linspace(0, len(tokenizer.get_vocab()) - 1, most, dtype=int))
            return [tokenizer.decode([number]).strip(" #") for number in ids.tolist()]

    def embed(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """An encoder's unit row for each text, and whether it was truncated.

        The latest are kept, since mining scores the texts that it has embedded.
        """
        width, kept = self._open().get_embedding_dimension(), self._embedded
        new = [text for text in dict.fromkeys(texts) if text not in kept]
        kept.update(zip(new, zip(*self._encode(new), strict=True), strict=True))
        if len(kept) * width * 4 > KEPT_BYTES:
            self._embedded = {}
        vectors = np.array([kept[text][0] for text in texts], np.float32).reshape(-1, width)
        return vectors, np.array([kept[text][1] for text in texts], bool)

    def _encode(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        network, prompt = self._open(), self.prompt or None
        lengths, room = self._lengths(texts), self._room(pair=False)

        def encode(rows: np.ndarray) -> np.ndarray:
            batch = [texts[row] for row in rows]
            return network.encode(
                batch, prompt=prompt, batch_size=len(rows), show_progress_bar=False
            )

        out = np.empty((len(texts), network.get_embedding_dimension()), np.float32)
        self._in_batches(encode, np.minimum(lengths, room), out)
        out /= np.maximum(np.linalg.norm(out, axis=1, keepdims=True), 1e-12)
        return out, lengths > room

    def logits(self, pairs: Sequence[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray]:
        """A cross-encoder's outputs for each pair, and which of its two texts were truncated."""
        network = self._open()
        lengths = self._lengths([text for pair in pairs for text in pair]).reshape(-1, 2)
        room = self._room(pair=True)

        def predict(rows: np.ndarray) -> np.ndarray:
            return network.predict(
                [pairs[row] for row in rows],
                batch_size=len(rows),
                show_progress_bar=False,
                activation_fn=lambda logits: logits,
            ).reshape(len(rows), -1)

        out = np.empty((len(pairs), self.outputs), np.float32)
        self._in_batches(predict, np.minimum(lengths.sum(axis=1), room), out)
        # The longer text gives way first, so each has half the room or what the other leaves.
        return out, lengths > np.maximum(room - lengths[:, ::-1], room // 2)

    def _open(self) -> Any:
        with self._turn:
            if self._opened is None:
                opened = open_network(
                    self.kind,
                    str(self.weights.folder),
                    device="cpu",
                    local_files_only=True,
                    model_kwargs={"dtype": "float32", "use_safetensors": True},
                )
                # Such a model would take a text that looks like an address for one, and fetch it.
                if {"image", "audio", "video"} & set(opened.modalities):
                    raise StsError(
                        f"{self.weights.name or self.weights.origin} reads more than text. "
                        "Name a model of text alone."
                    )
                if math.isinf(opened.max_seq_length):
                    opened.tokenizer.no_truncation()
                self._opened = opened.float()
            return self._opened

    def _lengths(self, texts: Sequence[str]) -> np.ndarray:
        """In tokens."""
        if not texts:
            return np.empty(0, int)
        with self._turn:
            tokenizer = self._open().tokenizer
            if self._is_static:
                encodings = tokenizer.encode_batch(list(texts), add_special_tokens=False)
                return np.array([len(each.ids) for each in encodings])
            tokens = tokenizer(
                list(texts), add_special_tokens=False, truncation=True, max_length=_LONGEST
            )
        return np.array([len(ids) for ids in tokens["input_ids"]])

    def _room(self, *, pair: bool) -> int:
        """The tokens that are left for text, beside the network's own marks and its prompt."""
        network = self._open()
        if self._is_static:
            return _LONGEST
        default = network.prompts.get(network.default_prompt_name) or ""
        (prompt,) = self._lengths([self.prompt or default])
        with self._turn:
            marks = network.tokenizer.num_special_tokens_to_add(pair=pair)
        return min(network.max_seq_length, _LONGEST) - marks - prompt

    def _in_batches(
        self, run: Callable[[np.ndarray], np.ndarray], lengths: np.ndarray, out: np.ndarray
    ) -> None:
        for rows in _batches(lengths):
            with self._turn:
                raise_if_stopped()
                out[rows] = run(rows)
        if not np.isfinite(out).all():
            raise StsError(
                f"{self.weights.name or self.weights.origin} gives values that are not numbers. "
                "Its weights are damaged: fetch or train it again."
            )


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Rows of like length, so that little of a batch is padding."""
    left = np.argsort(-lengths, kind="stable")
    while len(left):
        size = max(BATCH_TOKENS // max(lengths[left[0]], 8), 1)
        yield left[:size]
        left = left[size:]
