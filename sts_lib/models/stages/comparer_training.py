"""Fits the comparer and its learner together, with PyTorch, and rounds the comparer to int8.

A piece's rows are a linear function of its static vectors and of a row of its own. Only the results
are stored, so scoring pays nothing for that.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import dropout, embedding_bag, hardtanh, pad

from sts_lib.compiled.shorts import FINE_BITS, HIGHEST, LAYER_INPUTS, UNIT_BITS, WEIGHT_BITS
from sts_lib.errors import StsError
from sts_lib.features.alignment.contexts import (
    CASE_COUNT,
    CASES,
    FIRST_PIECE,
    PAIR_BUCKETS,
    WINDOW,
    Contexts,
)
from sts_lib.lexicon.vectors import Vectors
from sts_lib.models.learners.verdicts import DIFFERENT, Verdicts
from sts_lib.models.learners.verdicts_training import (
    Head,
    loss_of,
    minimise,
    repeatably,
    with_noise,
)
from sts_lib.models.stages.comparer import Comparer, Examples
from sts_lib.models.stages.comparer_network import (
    COLUMNS,
    HIDDEN,
    SOFTENING,
    ComparerWeights,
    compare,
)
from sts_lib.models.stages.scaling import Scaling
from sts_lib.models.stages.stage import Training
from sts_lib.models.transformers.library import ENCODER, open_network

STATIC_COLUMNS, STATIC_LENGTH, PIECE_WIDTH = 128, 7.0, 48
"""Each source gives a piece that many columns of a unit vector, times that length."""
PIECE_DROPOUT, PAIR_DROPOUT, POOL_DROPOUT = 0.1, 0.5, 0.1
LOW_LIKENESS_AS_VERDICT = 0.3
"""A likeness under DIFFERENT is a verdict too, and counts this much. A higher one is none."""
_TOP, _LARGEST_WEIGHT = HIGHEST / 2**UNIT_BITS, HIGHEST / 2**WEIGHT_BITS
_OWN = WINDOW // 2


def _static_vectors(vectors: Vectors, encoder: str | None) -> np.ndarray:
    """Describe each piece by the lexicon's vector, and by an encoder's input embedding."""
    sources = [vectors.rows.astype(np.float32)]
    if encoder:
        network = open_network(ENCODER, encoder)
        ids, pieces = (
            network.tokenizer.get_vocab(),
            map(vectors.entries.text, range(len(sources[0]))),
        )
        rows = [ids.get(piece) for piece in pieces]
        if None in rows:
            raise StsError(f"{encoder} lacks some of the lexicon's word pieces. Name its teacher.")
        table = network[0].auto_model.get_input_embeddings().weight.detach().numpy()[rows]
        table = table - table.mean(axis=0)
        _, axes = np.linalg.eigh(table.T @ table)
        sources.append(table @ np.fliplr(axes))
    units = [x / (np.linalg.norm(x, axis=1, keepdims=True) + 1e-9) for x in sources]
    static = STATIC_LENGTH * np.hstack([unit[:, :STATIC_COLUMNS] for unit in units])
    return np.pad(static, ((FIRST_PIECE, 0), (0, 0)))


class ComparerNetwork(nn.Module):
    """This is the comparer in floats, with its learner on top."""

    def __init__(
        self, examples: Examples, static: np.ndarray, common_pieces: int, learner: Verdicts
    ) -> None:
        super().__init__()
        uses = np.bincount(examples.windows[:, _OWN], minlength=len(static))
        uses[:FIRST_PIECE] = uses.max() + 1
        common = np.argsort(-uses, kind="stable")[: FIRST_PIECE + common_pieces]
        self.own_row = torch.zeros(len(static), dtype=torch.int64)  # 0 for a piece with none
        self.own_row[common] = torch.arange(1, len(common) + 1)
        self.examples, self.static = examples, torch.from_numpy(static)
        self.starts = np.cumsum(examples.counts.sum(axis=1)) - examples.counts.sum(axis=1)
        self.projection = nn.Linear(static.shape[1], PIECE_WIDTH, bias=False)
        self.own = nn.Embedding(len(common) + 1, PIECE_WIDTH, padding_idx=0)
        self.window = nn.Linear(PIECE_WIDTH, WINDOW * HIDDEN)
        self.cases = nn.EmbeddingBag(CASE_COUNT + PAIR_BUCKETS, HIDDEN, mode="sum")
        self.first = nn.Linear(LAYER_INPUTS * HIDDEN, HIDDEN, bias=False)
        self.second = nn.Linear(LAYER_INPUTS * HIDDEN, HIDDEN)
        self.head = Head(learner, examples.features.shape[1] + len(COLUMNS))
        self.own.weight.data *= 0.05
        self.cases.weight.data[:CASE_COUNT] *= 0.05
        self.cases.weight.data[CASE_COUNT:] = 0

    def piece_rows(self, pieces: torch.Tensor) -> torch.Tensor:
        rows = self.own_row[pieces]
        if self.training:
            rows = rows * (torch.rand(len(rows)) >= PIECE_DROPOUT)
        described = self.projection(self.static[pieces]) + self.own(rows)
        by_place = self.window(dropout(described, PIECE_DROPOUT, self.training))
        return hardtanh(by_place, -_TOP, _TOP).view(-1, HIDDEN)

    def pool(self, passages: np.ndarray) -> torch.Tensor:
        """Give these passages their COLUMNS, by the formulas of `comparer_network`."""
        counts = self.examples.counts[passages]
        sizes = counts.sum(axis=1)
        rows = np.repeat(self.starts[passages] - np.cumsum(sizes) + sizes, sizes)
        rows += np.arange(len(rows))
        texts = torch.from_numpy(np.repeat(np.arange(counts.size), counts.ravel()))
        pieces, windows = np.unique(self.examples.windows[rows], return_inverse=True)
        places = torch.from_numpy(WINDOW * windows.reshape(-1, WINDOW) + np.arange(WINDOW))
        sums = embedding_bag(places, self.piece_rows(torch.from_numpy(pieces)), mode="sum")
        x, y = hardtanh(sums, 0, _TOP).view(-1, 2, HIDDEN).unbind(1)
        cases = torch.from_numpy(self.examples.cases[rows]).long()
        shown = torch.ones(cases.shape)
        shown[:, len(CASES) :] = (1 - PAIR_DROPOUT) * dropout(
            shown[:, len(CASES) :], PAIR_DROPOUT, self.training
        )
        of_cases = self.cases(cases, per_sample_weights=shown)
        h = hardtanh(self.first(torch.cat([x, y, x * y], 1)) + of_cases, 0, _TOP)
        in_one_text = (texts[1:] == texts[:-1])[:, None]
        before = pad(h[:-1] * in_one_text, (0, 0, 1, 0))[: len(h)]
        after = pad(h[1:] * in_one_text, (0, 0, 0, 1))[: len(h)]
        z = hardtanh(h + self.second(torch.cat([before, h, after], 1)), 0, _TOP)
        zeros = torch.zeros(counts.size, HIDDEN)
        totals = zeros.index_add(0, texts, z)
        peaks = zeros.scatter_reduce(0, texts[:, None].expand_as(z), z, "amax")
        a, b = (totals / (1 + totals / float(SOFTENING))).view(-1, 2, HIDDEN).unbind(1)
        pooled = [torch.maximum(a, b), torch.minimum(a, b), peaks.view(-1, 2, HIDDEN).amax(1)]
        return torch.cat(pooled, 1) * torch.from_numpy(self.examples.gates[passages, None])

    def keep_in_range(self) -> None:
        """Clip the layers' weights to what int8 holds."""
        for layer in (self.first, self.second):
            layer.weight.data.clamp_(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)

    @torch.no_grad()
    def rounded(self) -> ComparerWeights:
        def int8(values: torch.Tensor, bits: int) -> np.ndarray:
            return (values * 2**bits).round().clamp(-HIGHEST, HIGHEST).char().contiguous().numpy()

        cases = self.cases.weight.clone()
        cases[CASE_COUNT:] *= 1 - PAIR_DROPOUT
        return ComparerWeights(
            int8(self.piece_rows(torch.arange(len(self.static))), UNIT_BITS),
            int8(cases, UNIT_BITS + FINE_BITS),
            int8(self.first.weight.T, WEIGHT_BITS),
            int8(self.second.weight.T, WEIGHT_BITS),
            int8(self.second.bias[None], UNIT_BITS),
        )


def fit_comparer(comparer: Comparer, training: Training, examples: Examples) -> Training:
    """Each passage has its pair's label. With no set of verdicts, every label counts as one."""
    learner, labels = training.learner, training.labels[examples.pairs]
    assert isinstance(learner, Verdicts)
    is_verdict = training.is_in(comparer.verdict_sets)[examples.pairs]
    as_verdict = np.where(is_verdict, 1, LOW_LIKENESS_AS_VERDICT * (labels < DIFFERENT))
    as_verdict, as_likeness = as_verdict + (not is_verdict.any()), ~is_verdict | is_verdict.all()
    scaling = Scaling.fit(examples.features)
    features = scaling.apply(examples.features)

    def loss(rows: np.ndarray) -> torch.Tensor:
        network.keep_in_range()
        pooled = dropout(network.pool(rows), POOL_DROPOUT)
        outputs = network.head(torch.cat([with_noise(features[rows], learner.noise), pooled], 1))
        return loss_of(outputs, labels[rows], as_verdict[rows], as_likeness[rows])

    static = _static_vectors(Vectors.from_part(training.parts["vectors"]), comparer.embeddings)
    with repeatably():
        network = ComparerNetwork(examples, static, comparer.common_pieces, learner)
        minimise(network, loss, training.weights[examples.pairs], learner)
    weights = network.rounded()
    offsets = np.concatenate([[0], np.cumsum(examples.counts)]).astype(np.int32)
    contexts = Contexts(offsets, examples.windows, examples.cases)
    pooled = compare(weights.laid_out(), contexts, examples.gates)
    _, first_passages = np.unique(examples.pairs, return_index=True)
    return training._replace(
        features=np.hstack([examples.features, pooled])[first_passages],
        arrays={**training.arrays, **weights.stored()},
        learner_arrays=scaling.with_unscaled(pooled).stored() | network.head.stored(),
    )
