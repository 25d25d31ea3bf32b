import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from tqdm import tqdm

from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon_builders import downloads
from sts_lib.lexicon_builders.downloads import Resource
from tests.command import refusal, sts

CONTENT = gzip.compress(b"dog 1 2 3\ncat 3 2 1\n")
CHECKSUM = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    """The first folder of the path says how to behave."""

    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.path.split("/")[1]
        if fault == "silent":
            self.server.closing.wait(30)
            return
        body = {"page": b"<html>Down</html>", "cut": CONTENT[:-6], "empty": b""}.get(fault, CONTENT)
        self.send_response(404 if fault == "gone" else 200)
        self.send_header("Content-Length", str(len(body) + 100 * (fault == "dropped")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in downloads.RESOURCES:
            local = Resource(
                f"{server.url}/sound", f"{name}.gz", None if "ppdb" in name else CHECKSUM
            )
            monkeypatch.setitem(downloads.RESOURCES, name, local)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_files_are_fetched_once_and_can_be_built(server):
    for _ in range(2):
        paths = sts("lexicon", "fetch", "-o", "files").stdout.splitlines()
    assert [Path(path).read_bytes() for path in paths] == [CONTENT] * 4
    assert len(server.requests) == 4
    sts("lexicon", "build", "--vectors", "glove", "files/glove.gz", "-o", "lexicon")
    words = [line.split()[0] for line in gzip.decompress(CONTENT).decode().splitlines()]
    assert Vectors.from_part(Part.open(Path("lexicon/glove.arrow"))).entries.texts() == words


@pytest.mark.parametrize("name", ["glove", "ppdb-lexical"])
@pytest.mark.parametrize("fault", ["gone", "page", "cut", "dropped", "empty", "silent"])
def test_a_failed_download_leaves_nothing(server, monkeypatch, name, fault):
    monkeypatch.setattr(downloads, "TIMEOUT", 0.2 if fault == "silent" else 30)
    message = refusal("lexicon", "fetch", name, "-o", "files", "--mirror", f"{server.url}/{fault}/")
    assert message.startswith(f"Cannot fetch {server.url}/{fault}/{name}.gz")
    assert not list(Path("files").iterdir())


def test_the_message_starts_a_line_although_another_bar_is_open(server):
    with tqdm(total=1):
        message = refusal("lexicon", "fetch", "glove", "-o", ".", "--mirror", f"{server.url}/gone")
    assert message.startswith("Cannot fetch")


def test_a_damaged_copy_is_replaced_only_by_a_sound_one(server):
    Path("glove.gz").write_bytes(b"half")
    refusal("lexicon", "fetch", "glove", "-o", ".", "--mirror", f"{server.url}/cut")
    assert Path("glove.gz").read_bytes() == b"half"
    sts("lexicon", "fetch", "glove", "-o", ".")
    assert Path("glove.gz").read_bytes() == CONTENT
