"""What sts uses of sentence-transformers and of the hub's client, with no PyTorch.

A token is a word. An embedding is the sum of a random vector for each word, and a cross-encoder's
output grows with the share of the first text's words that the second has, so it depends on their
order. `spark/real_transformers.py` checks the same things against the real libraries.
"""

import json
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np

MODULES = (
    "sentence_transformers",
    "huggingface_hub",
    "huggingface_hub.errors",
    "transformers.utils.logging",
)
ENGLISH = "the house water small because answer ##ing".split()
MULTILINGUAL = "the también zwischen toujours когда 我们 ##ción".split()
MAX_TOKENS = 32
INFERENCE = {"0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT"}

read = []
"""Each text or pair that a network has been given."""
hub, downloaded = {}, set()
"""Folders by their names on the hub, and the names that have been fetched."""


def save(folder, kind, *, seed=0, vocabulary=ENGLISH, **config):
    """Write a network's files, and give the name for `sts_lib.load`."""
    folder = Path(folder)
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    architecture = "BertModel" if kind == "encoder" else "BertForSequenceClassification"
    module = "sentence_transformers.models.Pooling"
    files = {
        "config.json": {"architectures": [architecture], "id2label": {"0": "score"}, **config},
        "modules.json": [{"path": path, "type": module} for path in ("", "1_Pooling")],
        "1_Pooling/config.json": {"width": 64},
        "model.safetensors": seed,
        "vocab.json": vocabulary,
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return f"{kind}:{folder}"


class _Tokenizer:
    def __init__(self, pieces):
        self._pieces = pieces

    def get_vocab(self):
        return self._pieces

    def __call__(self, texts, **_options):
        return {"input_ids": [text.split() for text in texts]}

    def decode(self, ids):
        return self._pieces[ids[0]]

    def num_special_tokens_to_add(self, pair):
        return 3 if pair else 2


class _Network:
    max_seq_length, default_prompt_name = MAX_TOKENS, None

    def __init__(self, folder, *, trust_remote_code, **_options):
        def content(name):
            return json.loads(Path(folder, name).read_text())

        assert not trust_remote_code
        self.config = SimpleNamespace(**{"prompts": {}, "modalities": []} | content("config.json"))
        self.prompts, self.modalities = self.config.prompts, self.config.modalities
        self.tokenizer, self._seed = _Tokenizer(content("vocab.json")), content("model.safetensors")
        self._width = content("1_Pooling/config.json")["width"]

    def float(self):
        return self


class SentenceTransformer(_Network):
    def get_embedding_dimension(self):
        return self._width

    def encode(self, texts, *, prompt, **_options):
        texts = [(prompt or "") + text for text in texts]
        read.extend(texts)
        return np.array([sum(map(self._vector, x.split()[: MAX_TOKENS - 2])) for x in texts])

    def _vector(self, word):
        random = np.random.default_rng([self._seed, zlib.crc32(word.encode())])
        return random.normal(getattr(self.config, "mean", 0), size=self._width)


class CrossEncoder(_Network):
    @property
    def num_labels(self):
        return len(self.config.id2label)

    def predict(self, pairs, *, activation_fn, **_options):
        read.extend(pairs)
        words = [(set(a.split()), set(b.split())) for a, b in pairs]
        logits = np.array([8 * len(a & b) / len(a) - 4 + self._seed for a, b in words])
        if self.num_labels > 1:
            logits = np.outer(logits, [x == "ENTAILMENT" for x in self.config.id2label.values()])
        return activation_fn(logits)


class GatedRepoError(OSError):
    server_message = "Access to model ours/gated is restricted.\nPlease log in."


def snapshot_download(name, *, local_files_only, **_options):
    if name == "ours/gated":
        raise GatedRepoError("401 Client Error.")
    if name not in (downloaded if local_files_only else hub):
        raise OSError("404 Client Error.\nRepository Not Found")
    downloaded.add(name)
    return hub[name]


def is_progress_bar_enabled():
    return False


def disable_progress_bar():
    pass
