"""A vocabulary for text of any script, whose words keep their accents."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import int64, kernel
from sts_lib.compiled.arrays import all_grown
from sts_lib.lexicon.strings import Strings, add
from sts_lib.text.mending import mended
from sts_lib.text.scripts import SYMBOL, Cutter, split_any_script, write_form
from sts_lib.text.tokenizer import Spans, Texts
from sts_lib.text.vocabulary import Tokens, Vocabulary

_TOKENS_A_CALL = 16_384


class _Forms(NamedTuple):
    word_of: np.ndarray  # by spelling
    kinds: np.ndarray  # by word: the kind of its first character


class ScriptVocabulary(Vocabulary):
    def __init__(self, cutter: Cutter) -> None:
        self.spellings, self.words = Strings.of(), Strings.of()
        self.spelling_count = self.word_count = 0
        self._cutter, self._forms = cutter, _Forms(np.empty(0, np.int32), np.empty(0, np.uint8))

    @property
    def word_of(self) -> np.ndarray:
        return self._forms.word_of

    @property
    def kinds(self) -> np.ndarray:
        return self._forms.kinds

    @property
    def is_word(self) -> np.ndarray:
        return self.kinds[: self.word_count] >= SYMBOL

    def tokenize(self, texts: Texts) -> Tokens:
        texts = mended(texts, keeps_operators=True)
        return self._intern(texts.data, split_any_script(texts, self._cutter), texts.size)

    def _intern(self, data: np.ndarray, spans: Spans, size: int) -> Tokens:
        spellings, scratch = np.empty(len(spans.bounds), np.int32), np.empty(size, np.uint8)
        for first in range(0, len(spellings), _TOKENS_A_CALL):
            some = slice(first, first + _TOKENS_A_CALL)
            more = len(spellings[some])
            self.spellings = self.spellings.with_room(self.spelling_count, more, size)
            self.words = self.words.with_room(self.word_count, more, size)
            self._forms = all_grown(self._forms, self.spelling_count + more)
            self.spelling_count, self.word_count = _intern_forms(
                data,
                spans.bounds[some],
                self.spellings,
                self.spelling_count,
                self.words,
                self.word_count,
                self._forms,
                scratch,
                spellings[some],
            )
        return Tokens(spans.offsets, spellings, self.word_of.take(spellings))


@kernel
def _intern_forms(
    data: np.ndarray,
    bounds: np.ndarray,
    spellings: Strings,
    spelling_count: int,
    words: Strings,
    word_count: int,
    forms: _Forms,
    scratch: np.ndarray,
    out: np.ndarray,
) -> tuple[int, int]:
    for token in range(len(bounds)):
        start, end = int64(bounds[token, 0]), int64(bounds[token, 1])
        spelling = out[token] = add(spellings, spelling_count, data[start:end])
        if spelling == spelling_count:
            spelling_count += 1
            length, kind = write_form(data, start, end, scratch)
            word = forms.word_of[spelling] = add(words, word_count, scratch[:length])
            if word == word_count:
                word_count += 1
                forms.kinds[word] = kind
    return spelling_count, word_count
