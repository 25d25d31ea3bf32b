"""A transformer's files: finding or downloading them, checking them, and their hash."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tqdm import tqdm

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import content_hash
from sts_lib.models.transformers.library import CROSS_ENCODER, ENCODER, NLI, first_line
from sts_lib.storage.paths import AnyPath

SUFFIXES = (".safetensors", ".json", ".txt", ".model", ".codes", ".jinja")
"""Weights, settings and vocabularies. Neither code nor a pickle is among them."""
_PUBLISHERS = {
    ENCODER: "sentence-transformers",
    CROSS_ENCODER: "cross-encoder",
    NLI: "cross-encoder",
}
"""Whose model a name without a slash is."""
_NAMES_CODE = re.compile(r'"auto_map"|_implementation"\s*:\s*"[^"]*/')
"""A setting that names a class beside the weights, or a kernel to download."""

received: dict[str, Path] = {}
"""On a worker, the folders that the driver has sent, by their hashes."""


@dataclass(frozen=True)
class Weights:
    """It pickles as a path. An engine sends the `files`, and notes their folder in `received`."""

    name: str | None
    """On huggingface.co, or None for a user's folder."""
    origin: Path
    file_names: tuple[str, ...]
    hash: str

    @classmethod
    def find(cls, kind: str, place: str, *, download: bool = True) -> Self:
        """A folder wins over a model of that name."""
        if not place:
            raise StsError(f"Name a model or a folder after the colon, as in {kind}:NAME.")
        name, folder = None, Path(place).expanduser()
        if not folder.is_dir():
            if place.startswith(("/", ".", "~")) or folder.exists():
                raise StsError(f"There is no folder {place}. Name the one that holds config.json.")
            name = place if "/" in place else f"{_PUBLISHERS[kind]}/{place}"
            folder = _snapshot(name, download)
        try:
            names = file_names(folder)
            _check(kind, place, folder, names)
            hashes = {each: _file_hash(folder / each) for each in names}
        except StsError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise StsError(f"{place} is damaged ({error}). Copy or fetch it again.") from error
        return cls(name, folder.absolute(), tuple(names), content_hash(hashes))

    @property
    def folder(self) -> Path:
        return received.get(self.hash, self.origin)

    def files(self) -> dict[str, Path]:
        return {name: self.folder / name for name in self.file_names}


def file_names(folder: AnyPath) -> list[str]:
    """Those that a network is made from: not its card, other formats or earlier checkpoints."""
    found = []
    for inner in {"", *(module["path"] for module in _modules(folder))}:
        if Path(inner).is_absolute() or ".." in Path(inner).parts:
            raise StsError(f"{folder} has a module outside it, at {inner}. Save the model again.")
        place = folder / inner if inner else folder
        names = (each.name for each in place.iterdir()) if place.is_dir() else ()
        found += [Path(inner, name).as_posix() for name in names if _is_used(name)]
    return sorted(set(found))


def _is_used(name: str) -> bool:
    return name.endswith(SUFFIXES) and not name.startswith(".")


def _modules(folder: AnyPath) -> list[dict[str, Any]]:
    if not (folder / "modules.json").is_file():
        return []
    with (folder / "modules.json").open("rb") as file:
        return json.load(file)


class _LateBar(tqdm):
    """A model that is in the cache shows none."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"delay": 3})


def _snapshot(name: str, download: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError

    try:
        return Path(
            snapshot_download(
                name,
                allow_patterns=[f"*{suffix}" for suffix in SUFFIXES],
                ignore_patterns=["onnx/*", "openvino/*", "checkpoint-*"],
                local_files_only=not download,
                tqdm_class=_LateBar,
            )
        )
    except GatedRepoError as error:
        reason = " ".join(str(error.server_message or error).split()).rstrip(".")
        raise StsError(
            f"{name} is a gated model. huggingface.co says: {reason}. Ask for access on the "
            "model's page, and log in with `hf auth login`."
        ) from error
    except Exception as error:  # The client's errors have no class in common.
        raise StsError(
            f"{name} is no folder, and cannot be fetched from huggingface.co: {first_line(error)}. "
            "Check the name and the network, or name a folder that holds the model."
        ) from error


def _check(kind: str, place: str, folder: Path, names: list[str]) -> None:
    modules = _modules(folder)
    is_static = bool(modules) and modules[0]["type"].endswith(".StaticEmbedding")
    first = modules[0]["path"] if modules else ""
    main = Path(first, "tokenizer.json" if is_static else "config.json").as_posix()
    if main not in names:
        raise StsError(f"{place} is no transformer: it has no {main}. Name a model that has one.")
    settings = ((folder / x).read_text("utf-8") for x in names if re.search(r"config.*json$", x))
    are_the_librarys = all(x["type"].startswith("sentence_transformers.") for x in modules)
    if not are_the_librarys or any(map(_NAMES_CODE.search, settings)):
        raise StsError(f"{place} needs code of its own, which sts never runs. Name another model.")
    if not any(name.endswith(".safetensors") for name in names):
        raise StsError(
            f"{place} has no .safetensors weights, and sts opens no pickle. If you trust it, "
            "load it with sentence-transformers, save() it, and name that folder."
        )
    # As another kind it would load too, and would lose its last layer or get a random one.
    found = ENCODER if is_static else _kind_of(folder, json.loads((folder / main).read_bytes()))
    if found != kind:
        what = "inference model" if kind == NLI else kind
        raise StsError(f"{place} is no {what}. Try {found}:{place}.")


def _kind_of(folder: Path, config: dict[str, Any]) -> str:
    """A cross-encoder's last layer is part of its transformer, or else a module after it."""
    own = folder / "config_sentence_transformers.json"
    is_modular = own.is_file() and json.loads(own.read_bytes()).get("model_type") == "CrossEncoder"
    classes = config.get("architectures") or ()
    if not (is_modular or any(name.endswith("ForSequenceClassification") for name in classes)):
        return ENCODER
    return CROSS_ENCODER if entailment_output(config.get("id2label", {})) is None else NLI


def entailment_output(labels: dict[Any, str]) -> int | None:
    """Find the class `entailment` among a network's several, given by their numbers."""
    found = (int(number) for number, name in labels.items() if name.lower().startswith("entail"))
    return next(found, None) if len(labels) > 1 else None


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
