import numpy as np
import pytest
from click.testing import CliRunner

from sts_lib import StsError
from sts_lib.cli import main
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon_builders.distillation import distill
from sts_lib.lexicon_builders.teacher import Teacher

TOPICS = [["cat", "dog", "goat"], ["oak", "elm", "fir"], ["bus", "van", "cab"]]
WORDS = [word for topic in TOPICS for word in topic]
TEXTS = [f"The {x} {y} {z}." for x in WORDS for y in WORDS for z in WORDS]


class TopicEncoder:
    """It knows a word's topic only inside a sentence, so starting rows alone cannot pass."""

    def __init__(self):
        self.encoded = 0

    def word_pieces(self):
        return ["the", *WORDS]

    def embed(self, texts):
        self.encoded += len(texts)
        noise = np.random.default_rng(0).normal(size=(len(texts), 8))
        counts = [
            [sum(map(text.count, topic)) * (" " in text) for topic in TOPICS] + [0] * 5
            for text in texts
        ]
        return counts + 0.01 * noise


def nearest(part):
    vectors = Vectors.from_part(part)
    units = vectors.rows[1:] / np.linalg.norm(vectors.rows[1:], axis=1, keepdims=True)
    return [WORDS[row] for row in (units @ units.T - 2 * np.eye(len(WORDS))).argmax(axis=1)]


def test_words_that_the_teacher_treats_alike_get_close_vectors():
    part = distill(TEXTS, [TopicEncoder()], Credit("", ""), 4)
    assert all(other in TOPICS[number // 3] for number, other in enumerate(nearest(part)))


def test_too_little_text_is_refused():
    with pytest.raises(StsError, match="256 dimensions need more texts than that, but there are 3"):
        distill(TEXTS[:3], [TopicEncoder()], Credit("", ""), 256)


def test_the_command_builds_a_part_and_encodes_no_text_twice(tmp_path, monkeypatch):
    encoder = TopicEncoder()
    encoder.encode = lambda texts, batch_size: encoder.embed(texts)
    encoder.tokenizer = lambda texts: {"input_ids": texts}
    encoder.tokenizer.get_vocab = lambda: {
        piece: n for n, piece in enumerate(["[CLS]", "the", *WORDS, "##s"])
    }
    monkeypatch.setattr(Teacher, "_model", encoder)
    monkeypatch.setattr("sts_lib.lexicon_builders.teacher.cache_folder", lambda: tmp_path)
    (tmp_path / "text.txt").write_text("\n".join(TEXTS))
    arguments = [
        "lexicon",
        "distill",
        f"{tmp_path}/text.txt",
        "--teacher",
        "mock",
        "--dimensions",
        "4",
        "-o",
    ]
    for name in ("first", "second"):
        assert CliRunner().invoke(main, [*arguments, str(tmp_path / name)]).exit_code == 0
        assert encoder.encoded == len(TEXTS) + len(WORDS) + 2
    first, second = (Part.open(tmp_path / name / "vectors.arrow") for name in ("first", "second"))
    assert first.hash == second.hash
    assert Vectors.from_part(first).entries.texts() == ["the", *WORDS, "##s"]
    assert "Distilled from mock, on 729 texts" in first.credit.source
