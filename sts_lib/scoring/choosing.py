"""Which model a job uses, so that a new default changes nothing that records an earlier one."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from sts_lib.engine.protocol import Engine
from sts_lib.models.loading import doubt_for, find_recorded, load
from sts_lib.models.model import DEFAULT_MODEL, Model
from sts_lib.models.protocol import PairModel, name_of
from sts_lib.models.second_opinion import DEFAULT_DOUBT, SecondOpinion
from sts_lib.models.storage import shipped_models
from sts_lib.outputs.job import Destination, earlier_run
from sts_lib.outputs.output import Output, records_of
from sts_lib.tables.files import File, reading
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelChooser:
    """What `--model`, `--lexicon`, `--second-opinion` and `--doubt` said."""

    named: PairModel | None
    lexicon: Path | None
    second: PairModel | None = None
    doubt: tuple[float, float] = DEFAULT_DOUBT

    @classmethod
    def of(
        cls,
        name: str | None,
        lexicon: Path | None,
        second: str | None = None,
        doubt: Sequence[float] | None = None,
    ) -> Self:
        band = doubt_for(second, doubt)
        named = None if name is None else load(name, lexicon=lexicon)
        return cls(named, lexicon, None if second is None else load(second), band)

    def choose(
        self,
        *,
        calibrated: str | None = None,
        resumed: str | None = None,
        scored: str | None = None,
    ) -> Any:
        """The named model, else the first that one of these signatures finds, or the default.

        A model in a user's folder cannot be found from its signature. Callers compare the
        signatures, and then refuse a calibration or a resumed run, or score the input again.
        """
        sources = {"calibration": calibrated, "resumed run": resumed, "input's record": scored}
        model = self.named or self._recorded(sources) or load(DEFAULT_MODEL, lexicon=self.lexicon)
        return SecondOpinion(model, self.second, self.doubt) if self.second else model

    def shipped(self, signature: str | None) -> Model | None:
        if (signature or "").rpartition(":")[0] not in shipped_models():
            return None
        return cast(Model | None, self._with_signature(signature or ""))

    def _recorded(self, sources: Mapping[str, str | None]) -> PairModel | None:
        for source, signature in sources.items():
            if model := self._with_signature(signature or ""):
                if self.second and isinstance(model, SecondOpinion):
                    model = model.describer
                if name_of(model) != DEFAULT_MODEL:
                    log.info("The model is %s, as in the %s.", name_of(model), source)
                return model
        return None

    def _with_signature(self, signature: str) -> PairModel | None:
        if (name := signature.rpartition(":")[0]) in shipped_models():
            model = load(name, lexicon=self.lexicon)
        else:
            model = find_recorded(name, self.lexicon)
        # A model that was trained from a shipped recipe has that name too.
        return model if model and model.signature == signature else None


def resumed_signature(engine: Engine, destination: Destination) -> str | None:
    """That of the run which `--resume` goes on with, or finds complete."""
    if not destination.resume or destination.address is None:
        return None
    with reading(destination.address):
        run = earlier_run(Output(engine.locate(destination.address)))
    return str(run.get("model")) if run else None


def scored_signature(inputs: Iterable[InputTable]) -> str | None:
    """That of the model which made the inputs' scores, if their records name just one."""
    files = (file for pairs in inputs for file in pairs.files)
    records = records_of(file for file in files if isinstance(file, File))
    found = {str(record.get("model")) for record in records if record and record.get("annotations")}
    return found.pop() if len(found) == 1 else None
