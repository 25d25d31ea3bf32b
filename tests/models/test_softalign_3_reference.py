"""softalign-3's compiled comparer and learner agree with plain Python, given the same links."""

import random
from itertools import pairwise

import numpy as np
import pytest

from sts_lib.english.sentences import IN_LIST
from sts_lib.features.alignment.columns import CONFLICTS
from sts_lib.features.alignment.equivalents import NOTES
from sts_lib.features.alignment.traits import ALPHABETIC
from sts_lib.models.model import stored_model
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.text.vocabulary import same_words
from tests import contradictions
from tests.compiled.test_bounds import near_pair
from tests.models.test_softalign_2_reference import sides_of
from tests.reference import softalign_3 as reference
from tests.reference.softalign_2 import under_ceiling
from tests.released.pairs import generated_pairs


def described_sides(alignment, vocabulary):
    """Give the words of `sides_of` what else the comparer reads of them."""
    a, b = sides_of(alignment, vocabulary)
    left = alignment.left.tokens[: alignment.left.offsets[-1]]
    for token, (word, row) in enumerate(zip(a + b, alignment.sentences.tokens.words, strict=True)):
        traits, marks = alignment.evidence.traits.words[row], alignment.conflicts[token]
        word.note, word.stored_weight = (
            NOTES[alignment.notes[token]],
            alignment.vectors.lengths[row],
        )
        word.first_piece = int(traits["first_piece"]) if traits["first_piece"] >= 0 else None
        facts = {f"{name}_conflict": marks >> bit & 1 for bit, name in enumerate(CONFLICTS)}
        facts["alphabetic"], facts["left_over"] = traits["flags"] & ALPHABETIC, token in left
        facts["in_list"] = alignment.sentences.roles[token] & IN_LIST
        word.facts |= {name for name, holds in facts.items() if holds}
    return a, b


def listed(tokens, vocabulary):
    both = []
    for spelling, word in zip(tokens.spellings, tokens.words.tolist(), strict=True):
        text = vocabulary.spellings.text(spelling)
        is_word = vocabulary.is_word[word] or "\u2600" <= text < "\u27c0"
        both.append((text, word if is_word else None))
    return [both[start:end] for start, end in pairwise(tokens.offsets)]


def assert_agreement(model, pairs):
    stored, compared, flagged = stored_model(model), 0, 0
    arrays, learner = stored.arrays.arrays, stored.recipe.learner
    for pair, row in zip(pairs, model.annotate(*zip(*pairs, strict=True)).to_pylist(), strict=True):
        if row["problem"]:
            continue
        with model._extractors.borrow() as extractor:
            vocabulary = extractor.vocabulary
            tokens = vocabulary.tokenize(Pairs.of(*text_columns(*([text] for text in pair))).texts)
            (compiled,) = extractor.extract(tokens)[:, : len(stored.features)]
            passages, alignment = extractor._aligner.align_passages(tokens)
            rest = reference.without_shared_sentences(*listed(tokens, vocabulary))
            assert listed(passages.tokens, vocabulary) == rest, pair
            a, b = described_sides(alignment, vocabulary)
        given = dict(zip(stored.features, compiled.tolist(), strict=True))
        outputs = reference.compare(arrays, a, b, given)
        features = list((given | outputs).values())
        np.testing.assert_allclose(compiled, features, rtol=0, atol=2e-5, err_msg=str(pair))
        score = reference.learned_score(arrays, features, learner.nearly, learner.likeness_share)
        if any(row[name] for name in row if name.endswith("_conflict")):
            score, flagged = under_ceiling(score), flagged + (score > 3.3)
        expected = 5 if same_words(tokens).all() else score
        assert row["score"] == pytest.approx(expected, abs=1e-4), pair
        compared += any(outputs.values())
    assert compared > len(pairs) / 5 and flagged, "Too few pairs reach the comparer or the ceiling."


def test_real_pairs_agree(softalign_3, semeval_sample):
    assert_agreement(softalign_3, list(zip(*semeval_sample, strict=True))[::4])


def test_written_and_drawn_pairs_agree(softalign_3):
    draw = random.Random(0)
    pairs = [
        *contradictions.NO_CONFLICT,
        *(x for y in contradictions.CONFLICTS.values() for x in y),
    ]
    texts = [text for pair in pairs[:6] for text in pair]
    pairs += [
        tuple(draw.choice(" \n").join(draw.choices(texts[:5], k=k)) for k in (2, 3))
        for _ in range(40)
    ]
    pairs += [near_pair(draw) for _ in range(150)]
    pairs += draw.sample([x for x in generated_pairs() if len(str(x)) < 500], 150)
    assert_agreement(softalign_3, pairs)
