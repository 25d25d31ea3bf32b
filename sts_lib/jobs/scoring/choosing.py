"""Choose a job's model, so that a new default changes nothing that records an earlier one."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.models.correction import ADAPTED_SUFFIX
from sts_lib.models.loading import doubt_for, find_recorded, load
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.naming import SecondOpinionName, is_transformer, shown_options
from sts_lib.models.transformers.composite import as_recorded
from sts_lib.models.transformers.second_opinion import DEFAULT_DOUBT, SecondOpinion
from sts_lib.outputs.destination import Destination
from sts_lib.outputs.job import earlier_run
from sts_lib.outputs.output import records_of
from sts_lib.pair_model import PairModel, name_in, name_of
from sts_lib.tables.files import File, reading
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelChooser:
    """This holds what `--model`, `--lexicon`, `--second-opinion` and `--doubt` said."""

    named: PairModel | None
    lexicon: Path | None
    second: PairModel | None = None
    doubt: tuple[float, float] | None = None

    @classmethod
    def of(
        cls,
        name: str | None,
        lexicon: Path | None,
        second: str | None = None,
        doubt: Sequence[float] | None = None,
    ) -> Self:
        band = None if doubt is None else doubt_for(second, doubt)
        named = None if name is None else load(name, lexicon=lexicon)
        return cls(named, lexicon, None if second is None else load(second), band)

    def choose(
        self,
        *,
        calibrated: str | None = None,
        resumed: str | None = None,
        scored: str | None = None,
        needs_scores: bool = True,
    ) -> Any:
        """Give the named model, or the first that these signatures find, or else the default.

        A model in a user's folder cannot be found from its signature. Callers compare the
        signatures, and then refuse a calibration or a resumed run, or score the input again.
        """
        sources = {"calibration": calibrated, "resumed run": resumed, "input's record": scored}
        signatures = {source: signature for source, signature in sources.items() if signature}
        if self.second:
            return self._with_second_opinion(self.second, signatures)
        if model := self.named or self._recorded(signatures):
            return as_recorded(model, [calibrated, resumed, scored if needs_scores else None])
        if scored and needs_scores and not (calibrated or resumed):
            _refuse_to_score_again(scored)
        return load(DEFAULT_MODEL, lexicon=self.lexicon)

    def _with_second_opinion(self, second: PairModel, signatures: Mapping[str, str]) -> PairModel:
        """A record of this second opinion supplies the first model and the band."""
        for signature in signatures.values():
            parts = SecondOpinionName.of(name_in(signature))
            if parts and (first := self.named or find_recorded(parts.first, self.lexicon)):
                named = SecondOpinion(first, second, self.doubt or parts.doubt)
                model = as_recorded(named, [signature])
                if model.signature == signature:
                    return model
        first = (
            self.named or self._recorded(signatures) or load(DEFAULT_MODEL, lexicon=self.lexicon)
        )
        if isinstance(first, SecondOpinion):
            first = first.first
        return SecondOpinion(first, second, self.doubt or DEFAULT_DOUBT)

    def _recorded(self, signatures: Mapping[str, str]) -> PairModel | None:
        for source, signature in signatures.items():
            model = find_recorded(name_in(signature), self.lexicon)
            model = model and as_recorded(model, [signature])
            # A model that was trained from a shipped recipe has that name too.
            if model and model.signature == signature:
                if name_of(model) != DEFAULT_MODEL:
                    log.info("The model is %s, as in the %s.", name_of(model), source)
                return model
        return None


def _refuse_to_score_again(signature: str) -> None:
    """A threshold for these scores would otherwise meet the default model's.

    A model that was fitted from a recipe gets only a warning, on which programs rely.
    """
    name = name_in(signature)
    if SecondOpinionName.of(name) or is_transformer(name) or name.endswith(ADAPTED_SUFFIX):
        raise StsError(
            f"The input was scored by {signature}, which its record cannot lead to. Name it with "
            f"{shown_options(signature)}, or score the input again with --model {DEFAULT_MODEL}."
        )


def resumed_signature(engine: Engine, destination: Destination) -> str | None:
    """Give the model's signature in the run which `--resume` goes on with, or finds complete."""
    if not destination.resume or destination.address is None:
        return None
    destination.table_at(destination.address, engine)  # A table's run cannot be resumed.
    with reading(destination.address):
        run = earlier_run(destination.output(engine.locate(destination.address)))
    return str(run.get("model")) if run else None


def scored_signature(inputs: Iterable[InputTable]) -> str | None:
    """Give the signature of the model that scored the inputs, if their records name just one."""
    files = (file for pairs in inputs for file in pairs.files)
    records = records_of(file for file in files if isinstance(file, File))
    found = {str(record.get("model")) for record in records if record and record.get("annotations")}
    return found.pop() if len(found) == 1 else None
