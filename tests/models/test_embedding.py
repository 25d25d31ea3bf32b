import numpy as np
import pytest

import sts_lib

A, B = "The shop sells sofas.", "The store sold couches in Zxqville."


@pytest.mark.parametrize("name", ["softalign-1", "softalign-2", "softalign-3"])
def test_a_dot_product_is_the_cosine_that_the_model_reads(name):
    model = sts_lib.load(name)
    a, b = vectors = model.embed([A, B])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert a @ b == pytest.approx(model.explain(A, B).features["cosine"], abs=1e-4)


def test_a_vector_depends_on_its_text_alone(softalign_3):
    texts = [None, "", "word " * 3000, b"\xff", "...", *[f"{A} {n}" for n in range(1500)], B]
    vectors = softalign_3.embed(texts, threads=2)
    assert not vectors[:5].any()
    assert np.array_equal(vectors[-1:], sts_lib.load().embed(B))
    assert softalign_3.embed([]).shape == (0, vectors.shape[1])


def test_a_model_without_vectors_says_so():
    with pytest.raises(sts_lib.StsError, match="sagan-run1 has no sentence vectors"):
        sts_lib.load("sagan-run1").embed([A])


def test_a_lone_string_pairs_with_each_text(softalign_3):
    expected = softalign_3.score([A, A], [B, A]).tolist()
    assert softalign_3.score(A, [B, A]).tolist() == expected
    assert softalign_3.score([B, A], A).tolist() == expected
    assert softalign_3.score(A, B).tolist() == expected[:1]
    assert len(softalign_3.annotate(A, [])) == 0
