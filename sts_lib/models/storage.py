"""A model's folder: `model.json`, its arrays, its card, and perhaps the lexicon parts it uses."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile, content_hash, require_version
from sts_lib.lexicon.folder import SUFFIX, open_part, part_files
from sts_lib.lexicon.part import Part
from sts_lib.models.card import model_card
from sts_lib.models.correction import Correction
from sts_lib.models.recipe import Recipe
from sts_lib.models.stages.selection import require_features

VERSION = 3
"""A model is written in the lowest version that holds it, which more releases can open."""
SHIPPED_MODELS = Path(__file__).parents[1] / "data" / "models"
DESCRIPTION, ARRAYS, CARD, LEXICON = "model.json", "arrays.arrow", "README.md", "lexicon"


@dataclass(frozen=True)
class StoredModel:
    """Everything that a fitted model is, as plain data."""

    recipe: Recipe
    features: tuple[str, ...]
    arrays: ArrayFile
    parts: Mapping[str, Part]
    training: dict[str, Any]
    """`sets`, each with its name, pairs, credit and terms; `notes`, for the card; and in an adapted
    model its `parent`, with a `signature` and these same keys."""
    rules: str | None = None
    """`Recipe.rules_hash` when it was fitted. Format 1 has none, and its signatures stay so."""

    @property
    def signature(self) -> str:
        return f"{self.recipe.name}:{content_hash(self._identity())[:12]}"

    @property
    def nbytes(self) -> int:
        """The size of the model and of the lexicon parts that it uses."""
        return sum(file.nbytes for file in (self.arrays, *self.parts.values()))

    @property
    def holds_its_lexicon(self) -> bool:
        """Whether the folder that it was loaded from has parts that it uses."""
        own = self.arrays.path and self.arrays.path.with_name(LEXICON)
        return any(part.path and part.path.parent == own for part in self.parts.values())

    @property
    def _version(self) -> int:
        if Correction.is_in(self.arrays):
            return 3
        return 2 if self.rules else 1

    def files(self) -> dict[str, Path]:
        """The files that it was loaded from, by their names in a folder saved with its lexicon."""
        if (arrays := self.arrays.path) is None:
            raise StsError("This model was not loaded from a folder. Save it, and load that.")
        parts = {f"{LEXICON}/{name}{SUFFIX}": p.path for name, p in self.parts.items() if p.path}
        return {DESCRIPTION: arrays.with_name(DESCRIPTION), ARRAYS: arrays, **parts}

    def _identity(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.table,
            "features": list(self.features),
            "lexicon": {name: part.hash for name, part in sorted(self.parts.items())},
            "arrays": content_hash(self.arrays.header),
            **({"rules": self.rules} if self.rules else {}),
        }

    @classmethod
    def open(cls, folder: Path, lexicon: Path | None = None) -> Self:
        path = folder / DESCRIPTION
        try:
            stored = json.loads(path.read_bytes())
            require_version(str(path), stored["version"], VERSION)
            identity = {key: stored[key] for key in ("recipe", "features", "lexicon", "arrays")}
            if stored["version"] > 1:
                identity["rules"] = stored["rules"]
            if stored["signature"] != f"{stored['recipe']['name']}:{content_hash(identity)[:12]}":
                raise ValueError("it does not match its signature")
            recipe, hashes = Recipe.from_table(stored["recipe"]), dict(stored["lexicon"])
            features, training = tuple(map(str, stored["features"])), dict(stored["training"])
            if not recipe.features.part_names() <= set(hashes):
                raise ValueError("it lacks a lexicon part")
        except StsError:
            raise
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise StsError(
                f"{path} is damaged ({error}). Copy or train the model again."
            ) from error
        require_features(features, recipe.feature_names())
        rules = identity.get("rules")
        if rules not in (None, recipe.rules_hash()):
            raise StsError(
                f"{recipe.name} was trained with other word lists or rules than this sts has, so "
                "its scores would not be its own. Use the sts that trained it, or train it again."
            )
        arrays = ArrayFile.open(folder / ARRAYS, check_all=True)
        if content_hash(arrays.header) != stored["arrays"]:
            arrays.refuse("it belongs to another model")
        own = folder / LEXICON
        parts = _open_parts(recipe.name, hashes, lexicon or (own if own.is_dir() else None))
        return cls(recipe, features, arrays, parts, training, rules)

    def save(self, folder: Path, with_lexicon: bool = False, overwrite: bool = False) -> None:
        """The folder appears whole or not at all."""
        require_room_for_model(folder, overwrite)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".sts-") as work:
                new, old = Path(work, "new"), Path(work, "old")
                self._write(new, with_lexicon)
                if folder.exists():
                    folder.replace(old)
                new.replace(folder)
        except OSError as error:
            raise StsError(
                f"Cannot write the model to {folder}: {error.strerror or error}."
            ) from error

    def _write(self, folder: Path, with_lexicon: bool) -> None:
        folder.mkdir()
        description = {
            "version": self._version,
            "signature": self.signature,
            **self._identity(),
            "training": self.training,
        }
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
        card = model_card(self.recipe, self.signature, self.features, self.parts, self.training)
        (folder / CARD).write_text(card, encoding="utf-8")
        self.arrays.write(folder / ARRAYS)
        if with_lexicon:
            (folder / LEXICON).mkdir()
            for name, part in self.parts.items():
                target = folder / LEXICON / f"{name}{SUFFIX}"
                if part.path:
                    shutil.copyfile(part.path, target)
                else:
                    part.write(target)


def require_room_for_model(folder: Path, overwrite: bool) -> None:
    """Only an empty folder is taken over, or with `overwrite` one that holds just a model."""
    if not folder.exists():
        return
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name, ""}
    if names and not (DESCRIPTION in names and names <= {DESCRIPTION, ARRAYS, CARD, LEXICON}):
        raise StsError(f"{folder} exists, and holds more than a model. Name another folder.")
    if names and not overwrite:
        raise StsError(f"{folder} already holds a model. Name another folder, or add --overwrite.")


def shipped_models() -> dict[str, Path]:
    return {
        path.parent.name: path.parent for path in sorted(SHIPPED_MODELS.glob(f"*/{DESCRIPTION}"))
    }


def find_model(name_or_folder: str | Path) -> Path:
    """A shipped model's name wins over a folder of that name, which `./` reaches."""
    shipped = shipped_models()
    folder = shipped.get(name_or_folder) if isinstance(name_or_folder, str) else None
    folder = folder or Path(name_or_folder)
    if not (folder / DESCRIPTION).is_file():
        raise StsError(
            f"There is no model {name_or_folder}. "
            f"Name a folder that holds a {DESCRIPTION}, or one of: {', '.join(shipped)}."
        )
    return folder


def _open_parts(model: str, hashes: Mapping[str, str], lexicon: Path | None) -> dict[str, Part]:
    files = part_files(lexicon)
    parts = {name: open_part(name, files) for name in hashes}
    for name, part in parts.items():
        if part.hash != hashes[name]:
            raise StsError(
                f"{model} was trained with the lexicon part {name} {hashes[name]}, but "
                f"{part.path} is "
                f"{part.hash}. Use the lexicon that it was trained with (--lexicon), or train "
                "it again."
            )
    return parts
