"""From the name of a model of any kind to the model."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, overload

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.models.model import Model, load_fitted
from sts_lib.models.naming import SecondOpinionName
from sts_lib.models.storage import DESCRIPTION, shipped_models
from sts_lib.models.transformers.library import require_library, split_name
from sts_lib.models.transformers.scoring import KINDS
from sts_lib.models.transformers.second_opinion import SecondOpinion, checked_doubt
from sts_lib.models.transformers.weights import Weights
from sts_lib.pair_model import PairModel

Named = PairModel | str | Path


@overload
def load(model: Path | None = None, *, lexicon: str | Path | None = None) -> Model: ...
@overload
def load(
    model: Named | None = None,
    second_opinion: Named | None = None,
    doubt: Sequence[float] | None = None,
    *,
    lexicon: str | Path | None = None,
) -> Any: ...
@checked
def load(
    model: Named | None = None,
    second_opinion: Named | None = None,
    doubt: Sequence[float] | None = None,
    *,
    lexicon: str | Path | None = None,
) -> Any:
    """A shipped model by its name, a trained one by its folder, or else the default model.

    "encoder:NAME", "cross-encoder:NAME" and "nli:NAME" are transformers, on huggingface.co or in a
    folder. `second_opinion` is another model, which is asked about the pairs whose first score lies
    in `doubt`, a band (low, high). `lexicon` is the folder of the parts that `model` was trained
    with, if those were not shipped.
    """
    band = doubt_for(second_opinion, doubt)
    first = _load_one(model, lexicon)
    if second_opinion is None:
        return first
    return SecondOpinion(first, _load_one(second_opinion, None), band)


def doubt_for(second_opinion: Any, doubt: Sequence[float] | None) -> tuple[float, float]:
    if second_opinion is None and doubt is not None:
        raise StsError("A band of doubt needs a model to ask. Name one as the second opinion.")
    return checked_doubt(doubt)


def _load_one(model: Named | None, lexicon: str | Path | None) -> PairModel:
    if isinstance(model, PairModel):
        return model
    kind, place = split_name(model)
    if kind is None:
        _refuse_a_bare_transformer(model)
        return load_fitted(model, lexicon=lexicon)
    if lexicon is not None:
        raise StsError(f"{model} uses no lexicon. Leave that out.")
    require_library()
    return KINDS[kind](Weights.find(kind, place))


def _refuse_a_bare_transformer(model: str | Path | None) -> None:
    if model is None or Path(model, DESCRIPTION).exists():
        return
    is_the_librarys = str(model).startswith(("sentence-transformers/", "cross-encoder/"))
    if is_the_librarys or any(Path(model, x).exists() for x in ("config.json", "modules.json")):
        raise StsError(
            f"{model} is a transformer, so give its kind: encoder:{model} or cross-encoder:{model}."
        )


def find_recorded(name: str, lexicon: Path | None) -> PairModel | None:
    """The model of a signature's name, if its parts are shipped, or were downloaded earlier."""
    if parts := SecondOpinionName.of(name):
        first, second = find_recorded(parts.first, lexicon), find_recorded(parts.second, None)
        return SecondOpinion(first, second, parts.doubt) if first and second else None
    kind, place = split_name(name)
    if kind is None:
        return load_fitted(name, lexicon=lexicon) if name in shipped_models() else None
    with suppress(StsError):
        require_library()
        return KINDS[kind](Weights.find(kind, place, download=False))
    return None
