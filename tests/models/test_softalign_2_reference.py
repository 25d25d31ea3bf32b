"""softalign-2's compiled reader and learner agree with plain Python, given the same links."""

import random

import numpy as np
import pytest

from sts_lib.english import sentences
from sts_lib.features.alignment import traits
from sts_lib.features.alignment.equivalents import PHRASE
from sts_lib.features.alignment.links import REASONS
from sts_lib.features.alignment.phrases import OTHER_PHRASE
from sts_lib.models.model import stored_model
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.text.vocabulary import same_words
from tests.compiled.test_bounds import near_pair
from tests.contradictions import CONFLICTS, NO_CONFLICT
from tests.reference import softalign_2 as reference
from tests.released.pairs import generated_pairs

ROLES = "article capitalised in_question in_title negated negator number starts_clause stop".split()
TRAITS = "familiar known proper symbol".split()


def sides_of(alignment, vocabulary):
    """Turn the arrays of one pair's alignment into the reference's two lists of words."""
    tokens, links, vectors = alignment.sentences.tokens, alignment.links, alignment.vectors
    found, words = alignment.evidence, []
    for token, word in enumerate(tokens.words):
        known, role = found.traits.words[word], alignment.sentences.roles[token]
        facts = {name: role & getattr(sentences, name.upper()) for name in ROLES}
        facts |= {name: known["flags"] & getattr(traits, name.upper()) for name in TRAITS}
        facts |= {
            "closed": known["classes"],
            "phrase": found.phrase_senses[token] == OTHER_PHRASE,
            "linked_as_phrase": alignment.notes[token] == PHRASE,
            "conflict": alignment.conflicts[token],
        }
        scale = float(vectors.inverse_norms[word] * vectors.lengths[word])
        words.append(
            reference.Word(
                text=vocabulary.words.text(word),
                facts={name for name, holds in facts.items() if holds},
                piece=int(known["piece"]) if known["piece"] >= 0 else None,
                vector=vectors.rows[word] * scale,
                reason=REASONS[links.reasons[token]],
                strength=links.strengths[token],
                kinship=found.kin[token],
            )
        )
    for word, partner in zip(words, links.partners, strict=True):
        word.partner = words[partner] if partner >= 0 else None
    _, middle, _ = tokens.offsets
    return words[:middle], words[middle:]


def assert_agreement(model, pairs):
    stored, read, flagged = stored_model(model), 0, 0
    arrays = stored.arrays.arrays
    for pair, row in zip(pairs, model.annotate(*zip(*pairs, strict=True)).to_pylist(), strict=True):
        if row["problem"]:
            continue
        with model._extractors.borrow() as extractor:
            texts = Pairs.of(*text_columns(*([text] for text in pair))).texts
            tokens = extractor.vocabulary.tokenize(texts)
            (compiled,) = extractor.extract(tokens)[:, : len(stored.features)]
            a, b = sides_of(extractor.align(tokens), extractor.vocabulary)
        given = dict(zip(stored.features, compiled.tolist(), strict=True))
        outputs = reference.read_differences(arrays, a, b, given["aligned_low"])
        features = list((given | outputs | {"closeness": reference.closeness(a, b)}).values())
        np.testing.assert_allclose(compiled, features, rtol=0, atol=1e-5, err_msg=str(pair))
        score = reference.learned_score(arrays, features)
        if any(row[name] for name in row if name.endswith("_conflict")):
            score, flagged = reference.under_ceiling(score), flagged + (score > 3.3)
        expected = 5 if same_words(tokens).all() else score
        assert row["score"] == pytest.approx(expected, abs=1e-4), pair
        read += any(outputs.values())
    assert read > len(pairs) / 5 and flagged, "Too few pairs reach the reader or the ceiling."


def test_real_pairs_agree(softalign_2, semeval_sample):
    assert_agreement(softalign_2, list(zip(*semeval_sample, strict=True)))


def test_written_and_drawn_pairs_agree(softalign_2):
    draw = random.Random(0)
    pairs = [*NO_CONFLICT, *(pair for kind in CONFLICTS.values() for pair in kind)]
    pairs += [near_pair(draw) for _ in range(300)]
    pairs += draw.sample([x for x in generated_pairs() if len(str(x)) < 500], 500)
    assert_agreement(softalign_2, pairs)
