"""Lexicon parts and models are stored as named arrays, in one file that can be memory-mapped.

It is an Arrow IPC file with one row, in which each column is one flattened array. A JSON header in
the schema's metadata has the format's version, each array's shape and SHA-256, and its own hash.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import pyarrow as pa

from sts_lib.compiled.arrays import Ragged, read_only
from sts_lib.errors import StsError
from sts_lib.lexicon.strings import Strings

VERSION = 1
LARGEST_CHECKED_ARRAY = 32 << 20
"""This is in bytes. Hashing a larger array on opening would read the whole of a big lexicon."""
_SIGNS_OF_DAMAGE = (OSError, pa.ArrowException, ValueError, LookupError, TypeError, AttributeError)


def content_hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def require_version(what: str, found: Any, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise StsError(
            f"{what} has format version {found}, and this sts reads up to {newest}. Upgrade sts."
        )


@dataclass(frozen=True, eq=False)
class ArrayFile:
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    path: Path | None = None

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], **header: Any) -> Self:
        arrays = {name: read_only(np.ascontiguousarray(array)) for name, array in arrays.items()}
        header["version"] = VERSION
        header["arrays"] = {name: _describe(array) for name, array in arrays.items()}
        return cls(header, dict(arrays))

    @classmethod
    def open(cls, path: Path, check_all: bool = False) -> Self:
        try:
            table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
            table.validate(full=True)
            header = json.loads(table.schema.metadata[b"sts"])
            if header.pop("header_sha256") != content_hash(header):
                raise ValueError("its header does not match its checksum")
            require_version(str(path), header["version"], VERSION)
            arrays = {}
            for name, described in header["arrays"].items():
                array = table[name].chunk(0).values.to_numpy().reshape(described["shape"])
                is_checked = check_all or array.nbytes <= LARGEST_CHECKED_ARRAY
                if is_checked and _describe(array) != described:
                    raise ValueError(f"{name} does not match its checksum")
                arrays[name] = array
        except StsError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            raise StsError(
                f"{path} is missing or damaged ({error}). Copy or build it again."
            ) from error
        return cls(header, arrays, path)

    def write(self, path: Path) -> None:
        columns = {
            name: pa.LargeListArray.from_arrays([0, array.size], array.ravel())
            for name, array in self.arrays.items()
        }
        header = json.dumps(self.header | {"header_sha256": content_hash(self.header)})
        table = pa.table(columns, metadata={"sts": header})
        unfinished = path.with_name(f".{path.name}.unfinished")
        try:
            with pa.ipc.new_file(str(unfinished), table.schema) as writer:
                writer.write_table(table)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), self.header, self.arrays)

    # Kernels check no bounds, so whatever they will use as an index is checked here, once.

    def array(self, name: str, dtype: Any, *shape: int | None) -> np.ndarray:
        """Return an array that must have this type and shape. None stands for any length."""
        array = self.arrays.get(name)
        if array is None or array.dtype != dtype or array.ndim != len(shape):
            self.refuse(f"{name} is missing or has the wrong type")
        if any(
            wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
        ):
            self.refuse(f"{name} has the wrong shape")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            self.refuse(f"{name} is not finite")
        return array

    def ids(self, name: str, length: int | None, below: int) -> np.ndarray:
        ids = self.array(name, np.int32, length)
        if ids.min(initial=0) < 0 or ids.max(initial=-1) >= below:
            self.refuse(f"{name} points outside its table")
        return ids

    def ragged(self, name: str, rows: int | None, below: int) -> Ragged:
        values = self.ids(f"{name}.values", None, below)
        return Ragged(self._offsets(name, rows, len(values)), values)

    def strings(self, name: str) -> Strings:
        data = self.array(f"{name}.data", np.uint8, None)
        offsets = self._offsets(name, None, len(data))
        slots = self.array(f"{name}.slots", np.uint32, None)
        if len(slots).bit_count() != 1 or 2 * np.count_nonzero(slots) > len(slots):
            self.refuse(f"{name} is not a hash table")
        ids = slots & np.uint32(len(slots) - 1)
        if ids.max() >= len(offsets) or np.count_nonzero(ids) != np.count_nonzero(slots):
            self.refuse(f"{name} points outside its table")
        return Strings(slots, offsets, data)

    def refuse(self, reason: str) -> NoReturn:
        raise StsError(
            f"{self.path or 'An array file'} is damaged ({reason}). Copy or build it again."
        )

    def _offsets(self, name: str, rows: int | None, values: int) -> np.ndarray:
        offsets = self.array(f"{name}.offsets", np.int32, None if rows is None else rows + 1)
        spans_values = len(offsets) > 0 and offsets[0] == 0 and offsets[-1] == values
        if not spans_values or (offsets[1:] < offsets[:-1]).any():
            self.refuse(f"the offsets of {name} are out of order")
        return offsets


def _describe(array: np.ndarray) -> dict[str, Any]:
    digest = hashlib.sha256(array.reshape(-1).data).hexdigest()
    return {"type": array.dtype.name, "shape": list(array.shape), "sha256": digest}


def _unpickled(
    cls: type[ArrayFile], header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> ArrayFile:
    return cls(header, {name: read_only(array) for name, array in arrays.items()})
