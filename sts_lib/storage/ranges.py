"""Read a remote file as a stream, given a way to fetch a range of its bytes."""

import io
from collections.abc import Callable
from typing import Any


class RangeReader(io.RawIOBase):
    """It keeps the position itself, since a store may refuse to seek or read at the end.

    `read_at(count, position)` fetches the bytes, and `close` frees what that holds.
    """

    def __init__(
        self, read_at: Callable[[int, int], bytes], size: int, close: Callable[[], Any] = tuple
    ) -> None:
        self._read_at, self._size, self._close, self._position = read_at, size, close, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("cannot seek before the start of a file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._read(self._size)

    def _read(self, most: int) -> bytes:
        count = min(most, self._size - self._position)
        data = self._read_at(count, self._position) if count > 0 else b""
        if len(data) < count:
            raise OSError("the object ended early")
        self._position += len(data)
        return data

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._close()
