"""Word-piece vectors whose sum over a sentence points along a transformer's embedding of it.

No labels are used. A piece starts as the teachers' embedding of the piece alone, shortened if it is
frequent, and is then moved by stochastic gradient descent on the cosine.
"""

from collections.abc import Sequence

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.simd import dot
from sts_lib.english.words import CONTRACTIONS
from sts_lib.errors import StsError
from sts_lib.features.senses import joined
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.vectors import Vectors, quantize, vectors_part
from sts_lib.lexicon_builders.teacher import Teacher
from sts_lib.text.pieces import PieceRows
from sts_lib.text.plain import as_texts
from sts_lib.text.vocabulary import Vocabulary

EPOCHS, LEARNING_RATE = 4, 0.2
FREQUENCY_WEIGHT = 5e-4
"""A piece with a share p of the text starts at the length w / (w + p)."""
WHITENING = 0.5
"""0 leaves the principal components as they are, and 1 gives them all the same variance."""


def distill(
    texts: Sequence[str], teachers: Sequence[Teacher], credit: Credit, dimensions: int
) -> Part:
    """The first teacher gives the word pieces. Columns come in falling order of variance."""
    if len(texts) <= dimensions:
        raise StsError(
            f"{dimensions} dimensions need more texts than that, but there are {len(texts)}."
        )
    vocabulary, sentences = _words_of(texts)
    entries = teachers[0].word_pieces()
    pieces = joined(sentences, _pieces_of(vocabulary, entries), 0, len(texts), Ragged.of())
    pieces = Ragged(pieces.offsets[: len(texts) + 1], pieces.values[: pieces.offsets[len(texts)]])

    embeddings = _embed(teachers, texts)
    embeddings -= embeddings.mean(axis=0)
    variances, axes = np.linalg.eigh((embeddings.T @ embeddings).astype(np.float64))
    axes /= np.maximum(variances, 1e-9) ** (WHITENING / 2)
    axes = axes[:, ::-1][:, :dimensions].astype(np.float32)
    targets = _unit(embeddings @ axes)

    alone = _embed(teachers, [entry.removeprefix("##") for entry in entries])
    shares = np.bincount(pieces.values, minlength=len(entries)) / max(len(pieces.values), 1)
    lengths = FREQUENCY_WEIGHT / (FREQUENCY_WEIGHT + shares)
    rows = _unit((alone - alone.mean(axis=0)) @ axes) * lengths[:, None].astype(np.float32)

    squared_gradients = np.full(len(rows), 1e-2, np.float32)
    random = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        rate = np.float32(LEARNING_RATE * (1 - epoch / EPOCHS))
        _descend(
            pieces,
            targets,
            random.permutation(len(texts)),
            rate,
            rows,
            squared_gradients,
            np.empty_like(rows[0]),
        )
    return vectors_part(entries, *quantize(rows), credit, by_pieces=True)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def _embed(teachers: Sequence[Teacher], texts: Sequence[str]) -> np.ndarray:
    """Each teacher's unit embedding, side by side."""
    return np.hstack([_unit(teacher.embed(texts).astype(np.float32)) for teacher in teachers])


def _words_of(texts: Sequence[str]) -> tuple[Vocabulary, Ragged]:
    """Each text's words, without its punctuation, which scoring does not read."""
    vocabulary = Vocabulary(split_compounds=True, aliases=CONTRACTIONS)
    tokens = vocabulary.tokenize(as_texts(texts))
    is_word = vocabulary.is_word[tokens.words]
    offsets = np.concatenate([[0], np.cumsum(is_word)]).astype(np.int32)[tokens.offsets]
    return vocabulary, Ragged(offsets, tokens.words[is_word])


def _pieces_of(vocabulary: Vocabulary, entries: list[str]) -> Ragged:
    no_rows = np.empty(0)
    return PieceRows(vocabulary, Vectors(Strings.of(entries), no_rows, no_rows, True)).update()


@vector_kernel
def _descend(
    pieces: Ragged,
    targets: np.ndarray,
    order: np.ndarray,
    rate: np.float32,
    rows: np.ndarray,
    squared_gradients: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """One epoch of Adagrad, with one accumulator a row."""
    for text in order:
        target = targets[text]
        gradient[:] = 0
        for piece in row_of(pieces, text):
            row = rows[piece]
            for k in range(len(row)):
                gradient[k] += row[k]
        squared_norm = dot(gradient, gradient)
        if squared_norm == 0:
            continue
        along, inverse_norm = (
            dot(gradient, target) / squared_norm,
            np.float32(1) / np.sqrt(squared_norm),
        )
        for k in range(len(gradient)):
            gradient[k] = (target[k] - along * gradient[k]) * inverse_norm
        size = dot(gradient, gradient)
        for piece in row_of(pieces, text):
            squared_gradients[piece] += size
            row, stride = rows[piece], rate / np.sqrt(squared_gradients[piece])
            for k in range(len(row)):
                row[k] += stride * gradient[k]
