"""The `wordnet` part, from WordNet 3.0's database files as NLTK distributes them."""

import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from sts_lib.errors import StsError
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.wordnet import PARTS_OF_SPEECH, Senses, wordnet_part

CREDIT = Credit(
    "WordNet 3.0, Copyright 2006 by Princeton University",
    "WordNet 3.0 licence, whose text is in NOTICE",
)
COMMON_SENSES = 4
"""Poles come from a lemma's first senses alone, as rare ones oppose nearly anything."""


class _Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """NLTK would load a second, installed WordNet here, for its other languages."""


@contextmanager
def open_wordnet(path: Path) -> Iterator[Any]:
    """NLTK's reader over `wordnet.zip` or its unpacked folder.

    It reads a private copy, as NLTK refuses files that are linked or that others can write.
    """
    with tempfile.TemporaryDirectory() as private, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        nltk.data.path.append(private)
        try:
            try:
                if path.is_dir():
                    shutil.copytree(path, Path(private, "wordnet"), copy_function=shutil.copyfile)
                else:
                    shutil.unpack_archive(path, private, "zip")
                reader = _Reader(str(next(Path(private).rglob("data.noun")).parent), None)
            except (OSError, StopIteration, zipfile.BadZipFile, WordNetError) as error:
                raise StsError(
                    f"{path} is not NLTK's wordnet.zip, or the folder inside it."
                ) from error
            yield reader
        finally:
            nltk.data.path.remove(private)


def synset_numbers(wordnet: Any) -> dict[Any, int]:
    """Synsets in the order of the data files: nouns, verbs, adjectives, then adverbs."""
    synsets = (synset for pos in PARTS_OF_SPEECH for synset in wordnet.all_synsets(pos))
    return {synset: number for number, synset in enumerate(synsets)}


def build_wordnet(wordnet: Any) -> Part:
    """Lemmas of several words are left out, as no token can match one."""
    numbers = synset_numbers(wordnet)
    senses = {
        (name, pos): _senses(wordnet, name, pos, numbers)
        for pos in PARTS_OF_SPEECH
        for name in wordnet.all_lemma_names(pos)
        if "_" not in name
    }
    exceptions = {
        (form, pos): bases
        for pos in PARTS_OF_SPEECH
        for form, bases in wordnet._exception_map[pos].items()
        if "_" not in form
    }
    return wordnet_part(senses, exceptions, CREDIT)


def _senses(wordnet: Any, name: str, pos: str, numbers: dict[Any, int]) -> Senses:
    def antonyms(lemmas: Iterable[Any]) -> list[int]:
        return sorted({numbers[other.synset()] for lemma in lemmas for other in lemma.antonyms()})

    offsets = wordnet._lemma_pos_offset_map[name][pos]
    synsets = [wordnet.synset_from_pos_and_offset(pos, offset) for offset in offsets]
    own_lemmas = [
        each for synset in synsets for each in synset.lemmas() if each.name().lower() == name
    ]
    poles = {
        pole
        for synset in synsets[:COMMON_SENSES]
        for pole in _shaded(synset)
        if antonyms(pole.lemmas())
    }
    return Senses(
        [numbers[synset] for synset in synsets],
        antonyms(own_lemmas),
        sorted(numbers[pole] for pole in poles),
        antonyms(lemma for pole in poles for lemma in pole.lemmas()),
    )


def _shaded(synset: Any) -> list[Any]:
    """A synset, and the adjective that it is a satellite of or the verb that it is a manner of."""
    broader = {"s": synset.similar_tos, "v": synset.hypernyms}.get(synset.pos(), list)
    return [synset, *broader()]


def glosses(wordnet: Any) -> list[str]:
    """Every definition and example sentence."""
    return [
        text
        for synset in wordnet.all_synsets()
        for text in (synset.definition(), *synset.examples())
    ]
