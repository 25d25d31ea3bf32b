"""A stand-in for an object store, over a local folder, that can fail at any request that writes.

As documented for S3: folders exist only through their objects, an object appears whole, and a
rename is a copy and then a deletion. tests/cluster runs on a real server.
"""

import shutil
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Store:
    root: Path
    writes: list = field(default_factory=list)
    fails_from: float = float("inf")

    def write(self, verb, key):
        if len(self.writes) >= self.fails_from:
            raise OSError("the store is down")
        self.writes.append((verb, key))


@dataclass(frozen=True)
class StorePath:
    store: Store
    key: str
    renames_atomically = False

    def __str__(self):
        return f"store://{self.key}"

    def __truediv__(self, name):
        return StorePath(self.store, f"{self.key}/{name}")

    @property
    def _local(self):
        return self.store.root / self.key

    @property
    def name(self):
        return self._local.name

    @property
    def parent(self):
        return StorePath(self.store, self.key.rpartition("/")[0])

    def resolve(self):
        return self

    absolute = resolve

    def is_file(self):
        return self._local.is_file()

    def is_dir(self):
        return self._local.is_dir() and any(path.is_file() for path in self._local.rglob("*"))

    def exists(self):
        return self.is_file() or self.is_dir()

    def iterdir(self):
        children = (self / path.name for path in sorted(self._local.glob("*")))
        return (child for child in children if child.exists())

    def stat(self):
        return self._local.stat()

    def open(self, mode):
        assert mode == "rb"
        return self._local.open(mode)

    def mkdir(self, **_):
        pass

    def upload(self, file, verb="put"):
        self.store.write(verb, self.key)
        self._local.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self._local)

    def rename(self, target):
        target.upload(self._local, "copy")
        self.unlink()

    def unlink(self):
        self.store.write("delete", self.key)
        if self.is_file():
            self._local.unlink()

    def remove_tree(self):
        for child in list(self.iterdir()):
            child.remove_tree() if child.is_dir() else child.unlink()
