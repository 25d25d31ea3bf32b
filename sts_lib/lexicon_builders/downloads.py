"""Downloading the resources that Jimenez used."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch
from tqdm import tqdm

from sts_lib.errors import StsError

TIMEOUT = 60
"""Seconds of silence from the server."""

_GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
_PPDB = "http://nlpgrid.seas.upenn.edu/PPDB/eng"


@dataclass(frozen=True)
class Resource:
    folder: str
    file: str
    checksum: str | None = None


# The checksums are those of gensim-data's catalogue. We know of none for PPDB.
RESOURCES = {
    "word2vec": Resource(
        f"{_GENSIM_DATA}/word2vec-google-news-300",
        "word2vec-google-news-300.gz",
        "md5:a5e5354d40acb95f9ec66d5977d140ef",
    ),
    "glove": Resource(
        f"{_GENSIM_DATA}/glove-twitter-50",
        "glove-twitter-50.gz",
        "md5:c168f18641f8c8a00fe30984c4799b2b",
    ),
    "ppdb-lexical": Resource(_PPDB, "ppdb-2.0-m-lexical.gz"),
    "ppdb-phrasal": Resource(_PPDB, "ppdb-2.0-m-phrasal.gz"),
}


def fetch(resource: Resource, folder: Path, mirror: str | None = None) -> Path:
    """The file gets its name only once it is whole and checked. One that is there is kept."""
    url = f"{(mirror or resource.folder).rstrip('/')}/{resource.file}"

    def download(url: str, unfinished: str, _: Any) -> None:
        # pooch's own bar stays open after a failure, and the message lands in the middle of it.
        with tqdm(desc=resource.file, total=1, unit="B", unit_scale=True) as bar:
            pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT)(url, unfinished, None)
        if resource.checksum is None:
            _check_gzip(Path(unfinished))

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, resource.checksum, resource.file, folder, None, download))
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise StsError(
            f"Cannot fetch {url}: {str(error).rstrip('.')}. Try again, or try --mirror; "
            "`sts lexicon build` takes a copy from anywhere."
        ) from error


def _check_gzip(path: Path) -> None:
    """gzip's own checksum catches a cut file, and a web page sent in its place."""
    with gzip.open(path) as stream:
        if not sum(map(len, iter(lambda: stream.read(1 << 20), b""))):
            raise EOFError("the file is empty")
