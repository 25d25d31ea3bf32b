"""A transformer that reads both sides of a pair, with a cache on disk of all that it has said."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from sts_lib.compiled.cache import cache_folder
from sts_lib.models.transformers.library import CROSS_ENCODER, open_network

PAIRS_PER_SHARD, BATCH = 1024, 8
Pair = tuple[str, str]


class CrossEncoder:
    """A sequence classifier, by its name on huggingface.co or by its folder."""

    def __init__(self, name: str, *, int8: bool = False) -> None:
        self.name, self._int8 = name, int8
        folder = name.strip("/").replace("/", "--") + ("-int8" if int8 else "")
        self._shards = cache_folder() / "teachers" / folder

    def predict(self, pairs: Sequence[Pair]) -> np.ndarray:
        """A row of probabilities a pair. A stopped run goes on from its last finished shard."""
        self._shards.mkdir(parents=True, exist_ok=True)
        known = self._cached()
        missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        starts = range(0, len(missing), PAIRS_PER_SHARD)
        for start in tqdm(starts, desc=self.name, unit="shard", disable=None if missing else True):
            self._label_shard(missing[start : start + PAIRS_PER_SHARD])
        known = self._cached()
        return np.array([known[pair] for pair in pairs], np.float32)

    def _cached(self) -> dict[Pair, list[float]]:
        return {
            (row["a"], row["b"]): row["output"]
            for shard in sorted(self._shards.glob("*.parquet"))
            for row in pq.read_table(shard).to_pylist()
        }

    def _label_shard(self, pairs: list[Pair]) -> None:
        torch, tokenizer, model = self._loaded
        # Pairs of like length share a batch, so that little of it is padding.
        lengths = [len(ids) for ids in tokenizer(pairs)["input_ids"]]
        pairs = [pairs[row] for row in np.argsort(lengths, kind="stable")]
        outputs = []
        for start in range(0, len(pairs), BATCH):
            batch = pairs[start : start + BATCH]
            with torch.inference_mode():
                logits = model(
                    **tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
                ).logits
            outputs += (logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(1)).tolist()
        a, b = zip(*pairs, strict=True)
        unfinished = self._shards / f"{hashlib.sha256(repr(pairs).encode()).hexdigest()}.tmp"
        pq.write_table(pa.table({"a": a, "b": b, "output": outputs}), unfinished)
        unfinished.replace(unfinished.with_suffix(".parquet"))

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Any]:
        network = open_network(CROSS_ENCODER, self.name, device="cpu")
        import torch

        tokenizer, model = network.tokenizer, network.model.eval()
        if self._int8:
            model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
        return torch, tokenizer, model
