"""Which model a job uses, so that a new default changes nothing that records an earlier one."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sts_lib.engine.protocol import Engine
from sts_lib.models.model import DEFAULT_MODEL, Model, load
from sts_lib.models.storage import shipped_models
from sts_lib.outputs.job import Destination, earlier_run
from sts_lib.outputs.output import Output, records_of
from sts_lib.tables.files import File, reading
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelChooser:
    """What `--model` and `--lexicon` said."""

    named: Model | None
    lexicon: Path | None

    @classmethod
    def of(cls, name: str | None, lexicon: Path | None) -> Self:
        return cls(None if name is None else load(name, lexicon=lexicon), lexicon)

    def choose(
        self,
        *,
        calibrated: str | None = None,
        resumed: str | None = None,
        scored: str | None = None,
    ) -> Model:
        """The named model, else the first shipped one with one of these signatures, or the default.

        A user's own model cannot be found from its signature. Callers compare the signatures, and
        then refuse a calibration or a resumed run, or score the input again.
        """
        if self.named is not None:
            return self.named
        sources = {"calibration": calibrated, "resumed run": resumed, "input's record": scored}
        for source, signature in sources.items():
            if model := self.shipped(signature):
                if model.name != DEFAULT_MODEL:
                    log.info("The model is %s, as in the %s.", model.name, source)
                return model
        return load(DEFAULT_MODEL, lexicon=self.lexicon)

    def shipped(self, signature: str | None) -> Model | None:
        name = (signature or "").rpartition(":")[0]
        if name not in shipped_models():
            return None
        model = load(name, lexicon=self.lexicon)
        # A model that was trained from a shipped recipe has that name too.
        return model if model.signature == signature else None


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
