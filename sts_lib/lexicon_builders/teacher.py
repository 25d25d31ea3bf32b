"""A transformer sentence encoder, with a cache on disk so that no text is encoded twice."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from tqdm import tqdm

from sts_lib.compiled.cache import cache_folder
from sts_lib.errors import StsError
from sts_lib.models.transformers.library import ENCODER, open_network

TEACHERS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-MiniLM-L6-v2",
)
MULTILINGUAL_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS_PER_SHARD = 8192


class Teacher:
    """A sentence-transformers model, by its name on huggingface.co or by its folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._shards = cache_folder() / "teachers" / name.strip("/").replace("/", "--")

    def word_pieces(self) -> list[str]:
        """The model's WordPiece vocabulary, without its control symbols such as `[CLS]`."""
        ids = self._model.tokenizer.get_vocab()
        if not any(piece.startswith("##") for piece in ids):
            raise StsError(
                f"{self.name} has no WordPiece vocabulary. "
                "Name a teacher of the BERT family first, such as all-MiniLM-L6-v2."
            )
        return [piece for piece in sorted(ids, key=ids.get) if piece[0] + piece[-1] != "[]"]

    def sentence_pieces(self) -> tuple[list[str], np.ndarray]:
        """Give the model's SentencePiece vocabulary, and the input embedding of each piece."""
        model = open_network(ENCODER, self.name, device="cpu", model_kwargs={"dtype": "float32"})
        ids = model.tokenizer.get_vocab()
        if not any(piece.startswith("▁") for piece in ids):
            raise StsError(
                f"{self.name} has no SentencePiece vocabulary. Name a teacher of the XLM-R family, "
                f"such as {MULTILINGUAL_TEACHER}."
            )
        table = model.transformers_model.get_input_embeddings().weight.detach().numpy()
        return sorted(ids, key=ids.get), table

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One float16 row a text. A stopped run goes on from its last finished shard."""
        self._shards.mkdir(parents=True, exist_ok=True)
        cached = {text for shard in self._read("text") for text in shard["text"].to_pylist()}
        # Texts of like length share a batch, so that little of it is padding.
        missing = sorted(set(texts) - cached, key=lambda text: (len(text), text))
        starts = range(0, len(missing), TEXTS_PER_SHARD)
        for start in tqdm(starts, desc=self.name, unit="shard", disable=None if missing else True):
            self._encode_shard(missing[start : start + TEXTS_PER_SHARD])
        table = pa.concat_tables(self._read("text", "embedding"))
        rows = pc.index_in(pa.array(texts, pa.string()), table["text"].combine_chunks())
        embeddings = table["embedding"].take(rows).combine_chunks()
        return np.asarray(embeddings.flatten()).reshape(len(texts), -1)

    def _read(self, *columns: str) -> list[pa.Table]:
        shards = sorted(self._shards.glob("*.parquet"))
        return [pq.read_table(shard, columns=list(columns)) for shard in shards]

    def _encode_shard(self, texts: list[str]) -> None:
        lengths = [len(ids) for ids in self._model.tokenizer(texts)["input_ids"]]
        texts = [texts[row] for row in np.argsort(lengths, kind="stable")]
        batches = [texts[start : start + 64] for start in range(0, len(texts), 64)]
        rows = np.concatenate([self._model.encode(batch, batch_size=64) for batch in batches])
        flat = pa.array(rows.astype(np.float16).ravel())
        embeddings = pa.FixedSizeListArray.from_arrays(flat, rows.shape[1])
        unfinished = self._shards / (hashlib.sha256("\n".join(texts).encode()).hexdigest() + ".tmp")
        pq.write_table(pa.table({"text": texts, "embedding": embeddings}), unfinished)
        unfinished.replace(unfinished.with_suffix(".parquet"))

    @cached_property
    def _model(self) -> Any:
        model = open_network(ENCODER, self.name)
        import torch

        return (
            model.to(torch.bfloat16) if torch.cpu.get_capabilities().get("avx512_bf16") else model
        )
