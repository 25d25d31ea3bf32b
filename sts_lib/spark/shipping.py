"""Getting a model and its compiled kernels to the Python workers, once."""

import hashlib
import io
import pickle
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pyspark.sql import SparkSession

from sts_lib.compiled.cache import Kernels, adopt, kernels_in_use
from sts_lib.models.model import Model, load_fitted, stored_model
from sts_lib.models.storage import StoredModel
from sts_lib.models.transformers.weights import Weights, received
from sts_lib.models.warming import held_by, warm_up
from sts_lib.storage.paths import lasting_folder

# A broadcast is a private copy for each core, and a mapped file one shared copy for each executor.
MAX_BROADCAST_BYTES = 128 << 20
_MODELS_PER_WORKER = 4
_PICKLE = "value.pickle"

_opened: dict[str, Any] = {}
_adopted: set[str] = set()


@dataclass(frozen=True)
class _Parcel:
    """One object that was sent. Without a broadcast, it is in an archive."""

    key: str
    broadcast: Any = None

    def load(self) -> Any:
        if self.broadcast is not None:
            return self.broadcast.value
        folder = _unpacked(self.key)
        if (folder / _PICKLE).exists():
            return pickle.loads((folder / _PICKLE).read_bytes())
        return load_fitted(folder)


def _unpacked(key: str) -> Path:
    from pyspark import SparkFiles  # which a client for Spark Connect alone lacks

    return Path(SparkFiles.get(f"{key}.tar"))


@dataclass(frozen=True)
class Shipment:
    """A small handle that tasks carry."""

    model: _Parcel
    kernels: tuple[_Parcel, ...]
    weights: tuple[str, ...]
    """The hashes of the model's transformers, each of which is in an archive."""

    def open(self) -> Any:
        """The model, on a worker. Workers are reused, so it outlasts the task."""
        for parcel in self.kernels:  # They come first, since loading a model runs some.
            if parcel.key not in _adopted:
                adopt(parcel.load())
                _adopted.add(parcel.key)
        received.update((each, _unpacked(_key(each.encode()))) for each in self.weights)
        key = self.model.key
        model = _opened.pop(key) if key in _opened else self.model.load()
        _opened[key] = model
        if len(_opened) > _MODELS_PER_WORKER:
            del _opened[next(iter(_opened))]
        return model


@dataclass
class _Sent:
    """What one session has."""

    models: dict[str, _Parcel] = field(default_factory=dict)
    kernels: list[_Parcel] = field(default_factory=list)
    kernel_keys: set[str] = field(default_factory=set)
    weights: set[str] = field(default_factory=set)


_sent: WeakKeyDictionary[Any, _Sent] = WeakKeyDictionary()


def is_connect(spark: SparkSession) -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def ship(spark: SparkSession, model: Any) -> Shipment:
    """Send a Model, or any object that pickles, unless this session has it already.

    The kernels that it needs go with it, and so do all others that this process has run.
    A transformer's files go as an archive, so that no executor downloads them.
    """
    sent = _sent.setdefault(spark if is_connect(spark) else spark.sparkContext, _Sent())
    stored = stored_model(model) if isinstance(model, Model) else None
    content = stored.signature.encode() if stored else pickle.dumps(model)
    if (key := _key(content)) not in sent.models:
        warm_up(model)
        sent.models[key] = _send(spark, model, content, stored)
    weights = {each.hash: each for each in held_by(model) if isinstance(each, Weights)}
    for unsent in weights.keys() - sent.weights:
        _add_archive(spark, _key(unsent.encode()), weights[unsent].files())
        sent.weights.add(unsent)
    cpu, in_use = kernels_in_use()
    if new := {name: code for name, code in in_use.items() if name not in sent.kernel_keys}:
        kernels = Kernels(cpu, new)
        sent.kernels.append(_send(spark, kernels, pickle.dumps(kernels)))
        sent.kernel_keys.update(new)
    return Shipment(sent.models[key], tuple(sent.kernels), tuple(weights))


def _key(content: bytes) -> str:
    """Spark serves a stale file if a name is used twice, so the content decides the name."""
    return f"sts-{hashlib.sha256(content).hexdigest()[:16]}"


def _send(
    spark: SparkSession, value: Any, content: bytes, stored: StoredModel | None = None
) -> _Parcel:
    """`content` is the value's pickle, or for a stored model its signature."""
    key, nbytes = _key(content), stored.nbytes if stored else len(content)
    if is_connect(spark) or nbytes > MAX_BROADCAST_BYTES:
        _add_archive(spark, key, stored.files() if stored else {_PICKLE: content})
        return _Parcel(key)
    return _Parcel(key, spark.sparkContext.broadcast(value))


def _add_archive(spark: SparkSession, key: str, files: Mapping[str, Path | bytes]) -> None:
    # Executors fetch added files from the driver whenever they join, so these must stay.
    path = lasting_folder() / f"{key}.tar"
    with tarfile.open(path, "w", dereference=True) as archive:
        for name, content in files.items():
            if isinstance(content, Path):
                archive.add(content, name)
            else:
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    if is_connect(spark):
        spark.addArtifacts(str(path), archive=True)
    else:
        spark.sparkContext.addArchive(str(path))
