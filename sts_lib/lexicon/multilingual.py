"""Word pieces of many languages: their vectors, and how each language uses them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.compiled.arrays import read_only
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.vectors import MAX_WIDTH, Vectors

KIND = "multilingual"
ENGLISH = "en"
NO_GLOSS, MOST_GLOSSES, MOST_LANGUAGES = 0, 1 << 16, 255
WHOLE_SHARE, NEGATION_STEPS = 255, 8
"""A share is stored in 255ths, and a log odds of negation in eighths."""
_LEVELS = np.array(
    [-127, -96, -75, -58, -44, -31, -18, -6, 6, 18, 31, 44, 58, 75, 96, 127], np.int8
)
_DEVIATION = 46.5
"""A vector is stored in four bits a dimension. These are the sixteen levels that lose least of a
normal distribution with this deviation (Max 1960), which is 1% of its variance."""
_PAIRS = np.stack([np.tile(_LEVELS, 16), np.repeat(_LEVELS, 16)], axis=1).view(np.uint16)[:, 0]
_ROWS_AT_ONCE = 4096
_CODEC = pa.Codec("zstd", 19)


class Uses(NamedTuple):
    """Entry i has the uses `offsets[i]` to `offsets[i + 1] - 1`, and its commonest comes first."""

    offsets: np.ndarray
    languages: np.ndarray
    shares: np.ndarray  # the chance of the language, given the entry
    negations: np.ndarray  # what the entry adds to the log odds that a text denies something
    glosses: np.ndarray  # the English word that most often translates it


class Multilingual(NamedTuple):
    vectors: Vectors
    uses: Uses
    languages: list[str]  # as ISO 639-1 codes, with English first
    negation_priors: np.ndarray  # by language: the log odds before any word is read
    glosses: list[str]
    is_name: np.ndarray  # by gloss

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.require_kind(KIND)
        entries, glosses = Strings.of(_texts(part, "entries")), _texts(part, "glosses").to_pylist()
        count, languages = len(entries.offsets) - 1, languages_of(part)
        packed = part.array("rows", np.uint8, count, None)
        if not 0 < 2 * packed.shape[1] <= MAX_WIDTH:
            part.refuse(f"its vectors are not 2 to {MAX_WIDTH} wide")
        scales = part.array("scales", np.float16, count).astype(np.float32) / _DEVIATION
        offsets = _offsets(part.array("uses.counts", np.uint8, count))
        uses = Uses(
            offsets,
            part.array("uses.languages", np.uint8, offsets[-1]),
            part.array("uses.shares", np.uint8, offsets[-1]),
            part.array("uses.negations", np.int8, offsets[-1]),
            part.array("uses.glosses", np.uint16, offsets[-1]),
        )
        if uses.languages.max(initial=0) >= len(languages):
            part.refuse("uses.languages points outside its table")
        if uses.glosses.max(initial=0) >= len(glosses):
            part.refuse("uses.glosses points outside its table")
        return cls(
            Vectors(entries, _unpacked(packed), read_only(scales), by_pieces=True),
            uses,
            languages,
            part.array("negation_priors", np.float32, len(languages)),
            glosses,
            part.array("is_name", np.uint8, len(glosses)),
        )


def languages_of(part: Part) -> list[str]:
    return list(map(str, part.settings.get("languages", ())))


def languages_among(parts: Mapping[str, Part]) -> list[str]:
    """Return the languages of a model with these parts, or none if it reads only English."""
    return languages_of(parts[KIND]) if KIND in parts else []


def multilingual_part(
    entries: Sequence[str],
    vectors: np.ndarray,
    uses: Uses,
    negation_priors: dict[str, float],
    glosses: dict[str, bool],
    credit: Credit,
) -> Part:
    """`negation_priors` names the languages, and `glosses` says of each whether it is a name."""
    scales = np.sqrt(np.mean(vectors**2, axis=1))
    scaled = _DEVIATION * vectors / np.maximum(scales, 1e-9)[:, None]
    codes = np.digitize(scaled, (_LEVELS[:-1] / 2 + _LEVELS[1:] / 2)).astype(np.uint8)
    arrays = {
        **_stored("entries", entries),
        "rows": codes[:, ::2] | codes[:, 1::2] << 4,
        "scales": scales.astype(np.float16),
        "uses.counts": np.diff(uses.offsets).astype(np.uint8),
        **{f"uses.{name}": getattr(uses, name) for name in Uses._fields[1:]},
        "negation_priors": np.array(list(negation_priors.values()), np.float32),
        **_stored("glosses", list(glosses)),
        "is_name": np.array(list(glosses.values()), np.uint8),
    }
    return Part.build(KIND, arrays, credit, languages=list(negation_priors))


def _unpacked(packed: np.ndarray) -> np.ndarray:
    rows = np.empty(packed.shape, np.uint16)
    for start in range(0, len(rows), _ROWS_AT_ONCE):  # NumPy widens each index to eight bytes.
        rows[start : start + _ROWS_AT_ONCE] = _PAIRS.take(packed[start : start + _ROWS_AT_ONCE])
    return read_only(rows.view(np.int8))


def _stored(name: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    encoded = [text.encode() for text in texts]
    return {
        f"{name}.lengths": np.array(list(map(len, encoded)), np.uint8),
        f"{name}.data": np.frombuffer(_CODEC.compress(b"".join(encoded)), np.uint8),
    }


def _texts(part: Part, name: str) -> pa.Array:
    offsets = _offsets(part.array(f"{name}.lengths", np.uint8, None))
    try:
        data = _CODEC.decompress(part.array(f"{name}.data", np.uint8, None), int(offsets[-1]))
    except (OSError, pa.ArrowException):
        part.refuse(f"{name} does not match its lengths")
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), data)


def _offsets(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.int32), np.cumsum(counts, dtype=np.int32)])
