import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib import StsError
from sts_lib.lexicon.part import Credit
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon_builders.vector_files import build_vectors
from tests.lexicon_builders.damage import damaged

WORDS = ["dog", "Dog", "1984", "\x85", ".\xa0.\xa0.", "año"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
HEADER = b"6 5\n"


def text(words=WORDS, table=TABLE, gap=" ", end="\n"):
    rows = zip(words, table, strict=True)
    return "".join(gap.join([word, *map(str, row)]) + end for word, row in rows).encode()


def binary(end=b"", words=WORDS, table=TABLE):
    rows = (
        word.encode() + b" " + row.tobytes() + end for word, row in zip(words, table, strict=True)
    )
    return b"%d %d\n" % table.shape + b"".join(rows)


def read(content):
    Path("vectors").write_bytes(content)
    vectors = Vectors.from_part(build_vectors(Path("vectors"), Credit("", "")))
    return vectors.entries.texts(), vectors.rows * vectors.scales[:, None]


def assert_close(found, table):
    assert (np.abs(found - table) <= np.abs(table).max(axis=1, keepdims=True) / 250).all()


FORMATS = {
    "word2vec binary": binary(),
    "word2vec binary with line feeds": binary(b"\n"),
    "word2vec text": HEADER + text(end=" \n"),
    "GloVe": text(),
    "saved on Windows": b"\xef\xbb\xbf6 5\r\n" + text(end="\r\n\r\n"),
    "tabs and no last line end": text(gap="\t")[:-1],
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_vectors(name, pack):
    words, table = read(pack(FORMATS[name]))
    assert words == WORDS
    assert_close(table, TABLE)


def test_a_word_may_hold_spaces():
    words = [". . .", "at name@example.org", "x", "y", "z", "w"]
    assert read(text(words))[0] == words


def test_rows_cross_the_readers_buffers():
    table = np.random.default_rng(0).normal(size=(9000, 40)).astype(np.float32)
    words = [f"w{number}" for number in range(len(table))]
    for content in (binary(b"", words, table), b"9000 40\n" + text(words, table)):
        found = read(content)
        assert found[0] == words
        assert_close(found[1], table)


def test_real_vectors_agree_with_gensim(sts_data):
    from gensim.models import KeyedVectors

    path = sts_data / "vectors/word2vec-347-words.txt"
    theirs = KeyedVectors.load_word2vec_format(path)
    theirs.save_word2vec_format("theirs.bin", binary=True)
    for file in (path, Path("theirs.bin")):
        words, table = read(file.read_bytes())
        assert words == theirs.index_to_key
        assert_close(table, theirs.vectors)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "does not start like"),
        (b"<html>Not found</html>", "does not start like"),
        (b"3 99999\n", "does not start like"),
        (b"PK\x03\x04", "zip file"),
        (b"0 5\n", "no vectors"),
        (binary()[:-3], "cut short"),
        (gzip.compress(binary())[:-9], "ended before"),
        (b"7 5\n" + text(), "promises 7 vectors, and it has 6"),
        (text() + b"cat 1 2 3 4\n", "line 7 is not a word and 5 numbers"),
        (HEADER + text() + b"cat 1 2 3 4 5 6\n", "line 8 is not a word and 5 numbers"),
        (text() + b"cat 1 2 x 4 5\n", "line 7"),
        (text() + b"cat 1 2 nan 4 5\n", "vector 7 is not finite"),
        (text() + b"cat 1 2 1e99 4 5\n", "vector 7 is not finite"),
        (b"x" * (1 << 21), "line 1 is over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_named_with_its_fault(content, cause):
    with pytest.raises(StsError, match=f"Cannot read vectors: .*{cause}"):
        read(content)


@settings(max_examples=400)
@given(st.sampled_from([*FORMATS.values(), gzip.compress(text(), mtime=0)]).flatmap(damaged))
def test_any_damage_gives_finite_vectors_or_our_error(content):
    try:
        words, table = read(content)
    except StsError:
        return
    assert len(words) == len(table) > 0
    assert np.isfinite(table).all()
