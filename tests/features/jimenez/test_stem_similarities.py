import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib.features.jimenez.stem_similarities import Spread, stem_similarities
from sts_lib.features.stems import stem_rows
from sts_lib.text.vocabulary import Vocabulary
from tests.reference import jimenez

# No suffix can be spelled with these, so a word is its own stem.
WORDS = st.text("bkpж", min_size=1, max_size=5) | st.text("bkpж", min_size=24, max_size=32)
PAIRS = st.lists(
    st.lists(WORDS, max_size=4) | st.lists(WORDS, min_size=16, max_size=35), max_size=3
)
SCRATCH = Spread.empty()


@pytest.mark.parametrize("plain", [jimenez.qgram_cosine, jimenez.jaro_winkler])
@given(PAIRS)
def test_every_cell_is_the_plain_similarity(plain, pairs):
    vocabulary = Vocabulary()
    ids = vocabulary.ids([word for words in pairs for word in words])
    offsets = np.cumsum([0, *(n for words in pairs for n in (0, len(words)))], dtype=np.int32)
    expected = [plain(x, y) for words in pairs for i, x in enumerate(words) for y in words[:i]]
    stems, by_qgrams = stem_rows(vocabulary).update(), plain is jimenez.qgram_cosine
    found = stem_similarities(offsets, len(expected), ids, stems, by_qgrams, SCRATCH)
    assert np.abs(found - expected).max(initial=0) < 1e-6
