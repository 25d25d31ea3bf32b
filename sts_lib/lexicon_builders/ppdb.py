"""The `paraphrases` part, from the packs of PPDB 1.0 and 2.0 (Jimenez §2.1)."""

import logging
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.paraphrase_table import LONGEST_PHRASE, compile_rules
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.strings import ABSENT
from sts_lib.lexicon_builders.stop_words import NEGATION_WORDS
from sts_lib.lexicon_builders.streams import numbered_lines, open_resource
from sts_lib.text.plain import plain_words

log = logging.getLogger(__name__)

LEXICAL_RULES, PHRASAL_RULES = 150_000, 3_000_000
"""The paper's."""

_SEPARATOR = b" ||| "
_NONTERMINAL = re.compile(rb"\[[^\s\]]+,\d\]")
_BRACKETS = dict(zip(b"-lrb- -rrb- -lsb- -rsb- -lcb- -rcb-".split(), "()[]{}", strict=True))
# The cost, −log P, of the first phrase given the second, and the reverse. In 1.0, f is the first.
_COSTS = ((b"-logp(e1|e2)", b"-logp(e2|e1)"), (b"p(f|e)", b"p(e|f)"))
_SCORE = b"PPDB2.0Score"

Rule = tuple[bytes, bytes]
"""A phrase, and the one that replaces it."""


class _BestPairs:
    """The best-scored pairs, whatever the order of the lines, in bounded memory.

    A pair comes in both directions and under several tags. Its best line speaks for it.
    """

    def __init__(self, most: int) -> None:
        self._most, self._prune_at, self._floor = most, 3 * most // 2, -np.inf
        self._pairs: dict[bytes, tuple[float, bool]] = {}

    def offer(self, rule: Rule, score: float) -> None:
        if score < self._floor or not self._most:
            return
        key, entry = b"\n".join(sorted(rule)), (score, rule[0] < rule[1])
        self._pairs[key] = max(entry, self._pairs.get(key, entry))
        if len(self._pairs) > self._prune_at:
            scores = np.fromiter((score for score, _ in self._pairs.values()), np.float64)
            self._floor = float(np.partition(scores, -self._most)[-self._most])
            self._pairs = {key: x for key, x in self._pairs.items() if x[0] >= self._floor}
            self._prune_at = 3 * len(self._pairs) // 2

    def rules(self) -> Iterator[Rule]:
        keys = list(self._pairs)
        if len(keys) > self._most:
            keys.sort()
            keys.sort(key=lambda key: -self._pairs[key][0])
        for key in keys[: self._most]:
            first, _, second = key.partition(b"\n")
            yield (first, second) if self._pairs[key][1] else (second, first)


def build_ppdb(
    paths: Sequence[Path],
    credit: Credit,
    lexical: int = LEXICAL_RULES,
    phrasal: int = PHRASAL_RULES,
) -> Part:
    """Of each pair, the likelier phrase replaces the other."""
    words, phrases = _BestPairs(lexical), _BestPairs(phrasal)
    counts: Counter[str] = Counter()
    for path in paths:
        with open_resource(path) as stream:
            for rule, score in _scored_rules(numbered_lines(stream), counts):
                (phrases if b" " in rule[0] or b" " in rule[1] else words).offer(rule, score)
    spellings, spelled = _spell(
        [rule for best in (words, phrases) for rule in best.rules()], counts
    )
    log.info("PPDB: %s.", ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    if not len(spelled):
        raise StsError(f"There is no lexical or phrasal rule to keep in {paths[0]}.")
    return compile_rules(spellings, spelled, credit)


def _scored_rules(
    lines: Iterable[tuple[int, bytes]], counts: Counter[str]
) -> Iterator[tuple[Rule, float]]:
    for number, line in lines:
        counts["lines"] += 1
        try:
            _, first, second, features, *_ = line.split(_SEPARATOR, 4)
            features = b" " + features.rstrip() + b" "
            names = _COSTS[_COSTS[0][0] not in features]
            costs = [_feature(features, name) for name in names]
            # The sum of the costs is what 2.0 lists as the score of 1.0.
            score = _feature(features, _SCORE) if _SCORE in features else -sum(costs)
            (first + b" " + second).decode()
        except ValueError:
            raise StsError(
                f"line {number:,} is not like PPDB's 'TAG ||| phrase ||| paraphrase ||| features', "
                "in UTF-8 and with both paraphrase probabilities."
            ) from None
        if _NONTERMINAL.search(first) or _NONTERMINAL.search(second):
            counts["syntactic"] += 1
        elif not abs(score + sum(costs)) < np.inf:
            counts["with no score"] += 1
        else:
            first, second = first.strip(), second.strip()
            keep_first = (costs[0], first) < (costs[1], second)
            yield (second, first) if keep_first else (first, second), score


def _feature(features: bytes, name: bytes) -> float:
    start = features.index(b" " + name + b"=") + len(name) + 2
    value = features[start : features.index(b" ", start)]
    return np.nan if value == b"NA" else float(value)


def _spell(rules: Sequence[Rule], counts: Counter[str]) -> tuple[list[str], np.ndarray]:
    """The arguments of `compile_rules`. PPDB's words are split again, into our own tokens."""
    theirs = list({word for rule in rules for phrase in rule for word in phrase.split()})
    # Another word follows each, as in a sentence, or the stop of "U.S." would be split off.
    followed = [f"{_BRACKETS.get(word.lower()) or word.decode()} x" for word in theirs]
    ours = [split[:-1] for split in plain_words(followed)]
    words = sorted({word for split in ours for word in split})
    ids = {word: number for number, word in enumerate(words)}
    spelling = {word: [ids[x] for x in split] for word, split in zip(theirs, ours, strict=True)}
    spelled, padding = array("i"), [ABSENT] * LONGEST_PHRASE
    for rule in rules:
        one, other = ([x for word in phrase.split() for x in spelling[word]] for phrase in rule)
        if one and other and one != other and max(len(one), len(other)) <= LONGEST_PHRASE:
            spelled.extend(one + padding[len(one) :] + other + padding[len(other) :])
    table = np.frombuffer(spelled, np.int32).reshape(-1, 2, LONGEST_PHRASE)
    negations = np.isin(table, [ids[word] for word in NEGATION_WORDS if word in ids]).sum(axis=2)
    kept = table[negations[:, 0] == negations[:, 1]]
    counts["best pairs"] = len(rules)
    counts["of them equal or too long"] = len(rules) - len(table)
    counts["changing a negation"] = len(table) - len(kept)
    counts["kept"] = len(kept)
    return words, kept.reshape(-1, LONGEST_PHRASE)
