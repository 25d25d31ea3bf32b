"""Splits UTF-8 in one pass, as NLTK's Treebank tokenizer does. docs/methods.md has the changes."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.text.characters import decode, is_digit, is_letter, is_operator

START, END = range(2)
LINE_BREAK = ord("\n")
_LETTER, _SPACE, _ALONE, _OTHER, _SYMBOL = range(5)
_CLASSES = np.full(256, _LETTER, np.uint8)
_CLASSES[[*range(33), 127]] = _SPACE
_CLASSES[list(b';@#$%&?!*()[]{}<>"')] = _ALONE
_CLASSES[list(b"`',:.-/+=^|~\\")] = _OTHER
_SYMBOL_CLASSES = _CLASSES.copy()
_SYMBOL_CLASSES[[*b"+=^|~\\#<>!", 0xC2, 0xC3, 0xE2]] = _SYMBOL  # The last three start OPERATORS.
_PLUS, _HASH, _EQUALS, _LESS, _GREATER, _BANG, _OPENING = b"+#=<>!("
_CLOSING = np.isin(np.arange(256), list(b")]}>\"'")) | (_CLASSES == _SPACE)
_QUOTE, _DOUBLE_QUOTE, _BACKTICK, _COMMA, _COLON, _STOP, _HYPHEN, _SLASH, _BLANK = b"'\"`,:.-/ "


def _packed(*words: str) -> tuple[int, ...]:
    return tuple(int.from_bytes(word.encode()) for word in words)


_SHORT_CLITICS = _packed("'s", "'m", "'d")
_LONG_CLITICS = _packed("'ll", "'re", "'ve", "n't")
_AFTER_APOSTROPHE = _packed("re", "ve", "ll", "m", "t", "s", "d", "n")
_FUSED = _packed("cannot", "gimme", "gonna", "gotta", "lemme", "wanna")
_FUSED_INITIALS = np.isin(np.arange(256), list(b"cglwCGLW"))


class Texts(NamedTuple):
    """Text i is `data[starts[i]:ends[i]]`."""

    data: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @property
    def size(self) -> int:
        """Add up the lengths of all the texts, in bytes."""
        return int((self.ends - self.starts).sum())


class Spans(NamedTuple):
    """Text i has the tokens `offsets[i]` to `offsets[i + 1] - 1`."""

    offsets: np.ndarray
    bounds: np.ndarray  # by token: its START and END in the texts' data


def split(texts: Texts, split_compounds: bool = False, split_symbols: bool = False) -> Spans:
    """Find the tokens. With `split_compounds`, a hyphen or slash next to a letter is one too.

    With `split_symbols`, so is each operator.
    """
    spans = Spans(np.empty(len(texts.starts) + 1, np.int32), np.empty((texts.size, 2), np.int32))
    _split(texts, _SYMBOL_CLASSES if split_symbols else _CLASSES, split_compounds, spans)
    return Spans(spans.offsets, spans.bounds[: spans.offsets[-1]])


@kernel
def keep_line_breaks(data: np.ndarray, spans: Spans) -> None:
    """Lengthen each token that ends a line within its text, so that its spelling shows it."""
    bounds = spans.bounds
    for text in range(len(spans.offsets) - 1):
        for token in range(spans.offsets[text], spans.offsets[text + 1] - 1):
            for at in range(bounds[token, END], bounds[token + 1, START]):
                if data[at] == LINE_BREAK:
                    bounds[token, END] = at + 1
                    break


@inline
def _lower_packed(data: np.ndarray, start: int, end: int) -> int:
    packed = 0
    for position in range(start, end):
        packed = packed << 8 | data[position] | 32
    return packed


@inline
def _final_stop(data: np.ndarray, start: int, end: int) -> int:
    """Return where the full stop that ends the text is, or -1. Only that one leaves its word."""
    while end > start and _CLOSING[data[end - 1]]:
        end -= 1
        if data[end] == _DOUBLE_QUOTE and end > start and data[end - 1] == _BLANK:
            return -1  # NLTK reads a quote after a space as opening a quotation.
    return end - 1 if end > start and data[end - 1] == _STOP else -1


@inline
def _mark_length(
    data: np.ndarray, at: int, start: int, end: int, final_stop: int, split_compounds: bool
) -> int:
    """Return the length of the punctuation token that starts at `at`, or 0 if a word goes on."""
    byte = data[at]
    following = data[at + 1] if at + 1 < end else _BLANK
    if _CLASSES[byte] == _ALONE:
        return 1
    if byte in (_COMMA, _COLON):
        return 0 if is_digit(following) else 1
    if byte == _STOP:
        length = 1
        while at + length < end and data[at + length] == _STOP:
            length += 1
        return length if length > 1 or at == final_stop else 0
    if byte == following and byte in (_QUOTE, _HYPHEN, _BACKTICK):
        return 2
    if split_compounds and byte in (_HYPHEN, _SLASH):
        return int(is_letter(following) or (at > start and is_letter(data[at - 1])))
    return int(byte == _BACKTICK)


@inline
def _symbol_length(data: np.ndarray, at: int, word_start: int, end: int) -> int:
    """Return the length of the symbol at `at`, or 0 if it belongs to a word such as C# or C++."""
    code, length = decode(data, at)
    if length > 1:
        return length if is_operator(code) else 0
    following = data[at + 1] if at + 1 < end else _BLANK
    if following == _EQUALS and code in (_EQUALS, _LESS, _GREATER, _BANG):
        return 2
    has_operand = is_letter(following) or is_digit(following) or following == _OPENING
    if code in (_PLUS, _HASH) and at > word_start and (data[at - 1] == _PLUS or not has_operand):
        return 0
    return 1


@inline
def is_clitic(data: np.ndarray, start: int, end: int) -> bool:
    """Say whether the word at `start` is one that follows an apostrophe, such as `t` or `ve`."""
    stop = start
    while stop < end and stop < start + 3 and _CLASSES[data[stop]] == _LETTER:
        stop += 1
    return _lower_packed(data, start, stop) in _AFTER_APOSTROPHE


@inline
def _opens_quotation(data: np.ndarray, at: int, end: int) -> bool:
    """Say whether the apostrophe that starts a word is a quotation mark, and not part of `'s`."""
    return at + 1 < end and _CLASSES[data[at + 1]] == _LETTER and not is_clitic(data, at + 1, end)


@inline
def _emit(bounds: np.ndarray, count: int, start: int, end: int) -> int:
    if start == end:
        return count
    bounds[count, START], bounds[count, END] = start, end
    return count + 1


@inline
def _emit_with_clitics(
    data: np.ndarray, start: int, end: int, bounds: np.ndarray, count: int
) -> int:
    """Split `shouldn't've`, `Ann's` and `dogs'`."""
    quote = end - 1 if end - start > 1 and data[end - 1] == _QUOTE else end
    short = quote
    if quote - start > 2 and _lower_packed(data, quote - 2, quote) in _SHORT_CLITICS:
        short -= 2
    long = short
    if short - start > 3 and _lower_packed(data, short - 3, short) in _LONG_CLITICS:
        long -= 3
    for cut in (long, short, quote, end):
        count = _emit(bounds, count, start, cut)
        start = cut
    return count


@kernel
def _split(texts: Texts, classes: np.ndarray, split_compounds: bool, out: Spans) -> None:
    data, bounds = texts.data, out.bounds
    count = out.offsets[0] = 0
    for text in range(len(texts.starts)):
        first, end = texts.starts[text], texts.ends[text]
        final_stop = _final_stop(data, first, end)
        at = first
        while at < end:
            start, mark, has_quote = at, 0, False
            while at < end:
                kind = classes[data[at]]
                if kind != _LETTER:
                    if kind == _SPACE:
                        break
                    if kind == _SYMBOL:
                        mark = _symbol_length(data, at, start, end)
                    else:
                        mark = _mark_length(data, at, first, end, final_stop, split_compounds)
                    if mark == 0 and data[at] == _QUOTE:
                        has_quote = True
                        mark = int(at == start and _opens_quotation(data, at, end))
                    if mark > 0:
                        break
                at += 1
            if has_quote:
                count = _emit_with_clitics(data, start, at, bounds, count)
            else:
                fusible = (at - start >= 5) & (at - start <= 6) & _FUSED_INITIALS[data[start]]
                if fusible and _lower_packed(data, start, at) in _FUSED:
                    count = _emit(bounds, count, start, start + 3)
                    start += 3
                count = _emit(bounds, count, start, at)
            count = _emit(bounds, count, at, at + mark)
            at += max(mark, 1)
        out.offsets[text + 1] = count
