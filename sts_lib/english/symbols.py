"""Reads symbols and operators as words, so that `x + 5` is not `x - 5`, and is `x plus 5`."""

from collections.abc import Mapping

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.english.words import CARDINALS
from sts_lib.lexicon.strings import Strings, bytes_of
from sts_lib.text.characters import OPERATORS, is_digit
from sts_lib.text.tokenizer import Texts
from sts_lib.text.vocabulary import Tokens, Vocabulary, WordRows

SYMBOL_WORDS = {
    **{"+": "plus", "×": "times", "÷": "divided", "=": "equals", "==": "equals"},
    **{"<=": "≤", ">=": "≥", "!=": "≠"},
}
"""Each of these is always read as the word or sign beside it."""
BETWEEN_OPERANDS = {"*": "times", "/": "divided", "minus": "subtract"}
BETWEEN_FIGURES = {"-": "subtract", "x": "times"}
"""These need digits, brackets or VARIABLES on both sides, unlike in `F-16` or `twenty-five`."""
VARIABLES = "n x y z".split()
BRACKETS = {"(": "（", ")": "）"}
"""In a formula, a bracket is read as its wide form, which no normalised text holds."""
OTHER_SYMBOLS = "< > ^ | ~ \\ @ # *".split()

_OPERAND, _FIGURE, _OPENS, _CLOSES, _OPERATOR, _NEEDS_FIGURES = (1 << bit for bit in range(6))
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class SymbolVocabulary(Vocabulary):
    """Its tokens include symbols, and the signs that stand between operands are operators."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        super().__init__(True, {**aliases, **SYMBOL_WORDS}, mend=True, split_symbols=True)
        symbols = self.ids([*OPERATORS, *OTHER_SYMBOLS, *BRACKETS.values()])
        readings = BETWEEN_OPERANDS | BETWEEN_FIGURES | BRACKETS
        signs, meanings = self.ids(readings), self.ids(readings.values())
        kinds = self.classes(
            {
                _OPERAND: [*_LETTERS, *CARDINALS, *BRACKETS],
                _FIGURE: [*VARIABLES, *BRACKETS],
                _OPENS: ["("],
                _CLOSES: [")"],
                _OPERATOR: [*BETWEEN_OPERANDS, *BETWEEN_FIGURES, "plus", "times", "divided", "^"],
                _NEEDS_FIGURES: BETWEEN_FIGURES,
            }
        )
        self.is_word[symbols] = True
        self._meanings = np.arange(len(kinds), dtype=np.int32)
        self._meanings[signs] = meanings
        self._kinds = WordRows(self, _mark_digits, kinds.astype(np.uint8))

    def tokenize(self, texts: Texts) -> Tokens:
        tokens = super().tokenize(texts)
        _read_operators(tokens, self._kinds.update(), self._meanings)
        return tokens


@kernel
def _mark_digits(words: Strings, first: int, count: int, kinds: np.ndarray) -> None:
    for word in range(first, count):
        text = bytes_of(words, word)
        if len(text) > 0 and is_digit(text[0]):
            kinds[word] |= _OPERAND | _FIGURE


@inline
def _is_between_operands(words: np.ndarray, token: int, kinds: np.ndarray) -> bool:
    before, after = int64(kinds[words[token - 1]]), int64(kinds[words[token + 1]])
    needed = _FIGURE if kinds[words[token]] & _NEEDS_FIGURES else _OPERAND
    return before & (needed | _OPENS) == needed and after & (needed | _CLOSES) == needed


@kernel
def _read_operators(tokens: Tokens, kinds: np.ndarray, meanings: np.ndarray) -> None:
    """Give each operator its word. In a text that has one, the brackets are words too."""
    words = tokens.words
    for text in range(len(tokens.offsets) - 1):
        start, end, is_formula = int64(tokens.offsets[text]), int64(tokens.offsets[text + 1]), False
        for token in range(start + 1, end - 1):
            if kinds[words[token]] & _OPERATOR and _is_between_operands(words, token, kinds):
                words[token], is_formula = meanings[words[token]], True
        if not is_formula:
            continue
        for token in range(start, end):
            kind = kinds[words[token]]
            if kind & (_OPENS | _CLOSES):
                words[token] = meanings[words[token]]
