"""The peers, each as a function from two lists of strings to cosines, on one thread.

A peer's libraries are imported when it is made, so that a run without it needs none of them.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

MINILM = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_ENCODER = f"encoder:{MULTILINGUAL_MINILM}"
Embed = Callable[[list[str], int], np.ndarray]


@dataclass
class Peer:
    embed: Embed
    batch_sizes: tuple[int, ...]
    """Those worth trying. The speed benchmark keeps the fastest in `batch_size`."""
    batch_size: int = 32

    def __call__(self, a: list[str], b: list[str]) -> np.ndarray:
        vectors = self.embed(a + b, self.batch_size)
        x, y = vectors[: len(a)], vectors[len(a) :]
        squares = np.einsum("ij,ij->i", x, x) * np.einsum("ij,ij->i", y, y)
        return np.einsum("ij,ij->i", x, y) / np.sqrt(np.maximum(squares, 1e-24))


def word_llama() -> Peer:
    import wordllama

    logging.getLogger().setLevel(logging.WARNING)  # Importing it turns every library's log on.
    model = wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    )

    def embed(texts: list[str], batch_size: int) -> np.ndarray:
        order = np.argsort([len(text) for text in texts])  # It pads, so like lengths go together.
        vectors = model.embed([texts[row] for row in order], batch_size=batch_size)
        return vectors[np.argsort(order)]

    return Peer(embed, (16, 32, 64, 256))


def model2vec(tokenizer_of: str = MINILM) -> Peer:
    """A table of a potion model's width, with random weights: they take the same time."""
    from model2vec import StaticModel

    tokenizer = _tokenizer(tokenizer_of)
    table = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), 256), np.float32)
    model = StaticModel(table, tokenizer)

    def embed(texts: list[str], batch_size: int) -> np.ndarray:
        batches = [
            model.encode(texts[start : start + batch_size])
            for start in range(0, len(texts), batch_size)
        ]
        return batches[0] if len(batches) == 1 else np.concatenate(batches)

    return Peer(embed, (1024, 4096, 1 << 20))


def minilm() -> Peer:
    import onnxruntime
    from huggingface_hub import hf_hub_download

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        hf_hub_download(MINILM, "onnx/model_quantized.onnx"), options
    )
    tokenizer = _tokenizer(MINILM)
    tokenizer.enable_truncation(256)

    def embed(texts: list[str], batch_size: int) -> np.ndarray:
        encoded = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        lengths = np.array([len(ids) for ids in encoded])
        vectors = np.empty((len(texts), 384), np.float32)
        for length in np.unique(lengths):  # One length a batch, so nothing is padded.
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(batch_size, len(rows), batch_size)):
                ids = np.array([encoded[row] for row in batch])
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
        return vectors

    return Peer(embed, (4, 16, 64))


def _tokenizer(name: str) -> Any:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


PEERS = {"model2vec": model2vec, "WordLlama": word_llama, "all-MiniLM-L6-v2": minilm}
