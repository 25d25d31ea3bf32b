"""Getting a model to the Python workers, once."""

import atexit
import hashlib
import io
import pickle
import shutil
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pyspark.sql import SparkSession

from sts_lib.models.model import Model, load, stored_model

# A broadcast is a private copy for each core, and a mapped file one shared copy for each executor.
MAX_BROADCAST_BYTES = 128 << 20
_MODELS_PER_WORKER = 4
_PICKLE = "model.pickle"

_shipped: WeakKeyDictionary[Any, dict[str, "Shipment"]] = WeakKeyDictionary()
_opened: dict[str, Any] = {}


@dataclass(frozen=True)
class Shipment:
    """A small handle that tasks carry. Without a broadcast, the model is in an archive."""

    key: str
    broadcast: Any = None

    def open(self) -> Any:
        """On a worker. Workers are reused, so the model outlasts the task."""
        model = _opened.pop(self.key) if self.key in _opened else self._load()
        _opened[self.key] = model
        if len(_opened) > _MODELS_PER_WORKER:
            del _opened[next(iter(_opened))]
        return model

    def _load(self) -> Any:
        if self.broadcast is not None:
            return self.broadcast.value
        from pyspark import SparkFiles  # which a client for Spark Connect alone lacks

        folder = Path(SparkFiles.get(f"{self.key}.tar"))
        if (folder / _PICKLE).exists():
            return pickle.loads((folder / _PICKLE).read_bytes())
        return load(folder)


def is_connect(spark: SparkSession) -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def ship(spark: SparkSession, model: Any) -> Shipment:
    """Send a Model, or any object that pickles, unless this session has it already."""
    stored = stored_model(model) if isinstance(model, Model) else None
    content = stored.signature.encode() if stored else pickle.dumps(model)
    # Spark serves a stale file if a name is used twice, so the content decides the name.
    key = f"sts-{hashlib.sha256(content).hexdigest()[:16]}"
    shipped = _shipped.setdefault(spark if is_connect(spark) else spark.sparkContext, {})
    if key not in shipped:
        nbytes = stored.nbytes if stored else len(content)
        if is_connect(spark) or nbytes > MAX_BROADCAST_BYTES:
            files = stored.files() if stored else {_PICKLE: content}
            _add_archive(spark, key, files)
            shipped[key] = Shipment(key)
        else:
            shipped[key] = Shipment(key, spark.sparkContext.broadcast(model))
    return shipped[key]


def lasting_folder() -> Path:
    """Executors fetch added files from the driver whenever they join, so these must stay."""
    folder = tempfile.mkdtemp(prefix="sts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _add_archive(spark: SparkSession, key: str, files: Mapping[str, Path | bytes]) -> None:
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
