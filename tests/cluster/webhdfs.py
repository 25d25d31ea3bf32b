"""Files on HDFS through its web interface, which spares a test the start of a JVM."""

import getpass
import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

_open = build_opener(ProxyHandler({})).open


@dataclass(frozen=True)
class WebHdfsPath:
    """As much of a `RemotePath` as the tests use."""

    host: str
    path: str = ""

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path}/{name}")

    def __str__(self) -> str:
        return f"hdfs://{self.path}"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def is_dir(self) -> bool:
        return self._json("GETFILESTATUS").get("FileStatus", {}).get("type") == "DIRECTORY"

    def iterdir(self) -> list[Self]:
        listed = self._json("LISTSTATUS").get("FileStatuses", {}).get("FileStatus", ())
        return [self / each["pathSuffix"] for each in listed]

    def open(self, mode: str) -> io.BytesIO:
        with _open(self._url("OPEN")) as response:
            return io.BytesIO(response.read())

    def upload(self, file: Path) -> None:
        asking = Request(self._url("CREATE&overwrite=true&noredirect=true"), method="PUT")
        with _open(asking) as response:
            datanode = json.load(response)["Location"]
        _open(Request(datanode, file.read_bytes(), method="PUT")).close()

    def remove_tree(self) -> None:
        _open(Request(self._url("DELETE&recursive=true"), method="DELETE")).close()

    def _url(self, operation: str) -> str:
        user = getpass.getuser()
        return f"http://{self.host}/webhdfs/v1{quote(self.path)}?user.name={user}&op={operation}"

    def _json(self, operation: str) -> dict[str, Any]:
        try:
            with _open(self._url(operation)) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code == 404:
                return {}
            raise
