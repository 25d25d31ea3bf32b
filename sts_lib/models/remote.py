"""Models and lexicons at remote addresses. They are memory-mapped, so they are fetched first.

A store cannot replace a folder at once. So a model that replaces another is first written whole
to `_new` inside it, and is read from there until it has been copied over the earlier one.
"""

import shutil
from pathlib import Path
from typing import cast

from sts_lib.errors import StsError
from sts_lib.lexicon.folder import SUFFIX
from sts_lib.models.storage import (
    ARRAYS,
    CARD,
    DESCRIPTION,
    LEXICON,
    StoredModel,
    require_room_for_model,
)
from sts_lib.models.transformers.weights import file_names
from sts_lib.storage.paths import TEMPORARY_NAME, AnyPath, RemotePath, lasting_folder, remove
from sts_lib.tables.files import reading

_NEW = "_new"
_FILES = (ARRAYS, CARD, DESCRIPTION)
"""The description comes last, and marks a whole model."""


def fetch_model(folder: AnyPath) -> Path:
    """A local copy, which lasts as long as this process."""
    with reading(str(folder)):
        whole = folder / _NEW if (folder / _NEW / DESCRIPTION).is_file() else folder
        if not (whole / DESCRIPTION).is_file():
            raise StsError(f"There is no model {folder}. Name a folder that holds a {DESCRIPTION}.")
        copy = lasting_folder() / folder.name
        _download([whole / name for name in _FILES if (whole / name).is_file()], copy)
        if parts := _parts_in(whole / LEXICON):
            _download(parts, copy / LEXICON)
    return copy


def fetch_transformer(folder: AnyPath) -> Path:
    """A local copy, which lasts as long as this process."""
    with reading(str(folder)):
        if not (names := file_names(folder)):
            raise StsError("it holds no transformer. Name the folder that holds config.json.")
        copy = lasting_folder()
        for name in names:
            _download([folder / name], (copy / name).parent)
    return copy


def fetch_lexicon(folder: AnyPath) -> Path:
    """A local copy, which lasts as long as this process."""
    with reading(str(folder)):
        if not (parts := _parts_in(folder)):
            raise StsError(
                f"{folder} is not a lexicon: it has no {SUFFIX} file. Make one with `sts lexicon "
                "build`, and copy it there."
            )
        return _download(parts, lasting_folder() / folder.name)


def require_room(folder: AnyPath, overwrite: bool) -> None:
    """As `require_room_for_model`, at any address. What a failed save left is taken over."""
    if isinstance(folder, Path):
        return require_room_for_model(folder, overwrite)
    with reading(str(folder)):
        names = {child.name for child in folder.iterdir()} if folder.is_dir() else set()
        ours = {*_FILES, _NEW, LEXICON} if DESCRIPTION in names else {ARRAYS, CARD}
        others = [name for name in names - ours if not TEMPORARY_NAME.fullmatch(name)]
        # The card is written after the arrays, so by itself it is someone else's.
        if others or names == {CARD} or folder.is_file():
            raise StsError(f"{folder} exists, and holds more than a model. Name another folder.")
    if DESCRIPTION in names and not overwrite:
        raise StsError(f"{folder} already holds a model. Name another folder, or add --overwrite.")


def save_model(model: StoredModel, folder: AnyPath, overwrite: bool) -> None:
    """After a failure at any point, `folder` gives either the earlier model or this one."""
    if isinstance(folder, Path):
        return model.save(folder, overwrite=overwrite)
    require_room(folder, overwrite)
    local = lasting_folder() / "model"
    model.save(local)
    try:
        if (folder / _NEW / DESCRIPTION).is_file():
            _replace(folder, fetch_model(folder))  # An earlier save stopped halfway.
        if (folder / DESCRIPTION).is_file():
            _upload(local, folder / _NEW)
            _replace(folder, local)
        else:
            _upload(local, folder)
    except OSError as error:
        raise StsError(
            f"Cannot write the model to {folder}: {error.strerror or error}. "
            "Check the address and its permissions, and train again."
        ) from error


def _replace(folder: AnyPath, local: Path) -> None:
    _upload(local, folder)
    for stale in (folder / LEXICON, folder / _NEW / DESCRIPTION, folder / _NEW):
        remove(stale)


def _upload(local: Path, folder: AnyPath) -> None:
    for name in _FILES:
        cast(RemotePath, folder / name).upload(local / name)


def _parts_in(folder: AnyPath) -> list[AnyPath]:
    children = folder.iterdir() if folder.is_dir() else ()
    return [child for child in children if child.name.endswith(SUFFIX)]


def _download(files: list[AnyPath], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        with file.open("rb") as source, (folder / file.name).open("wb") as copy:
            shutil.copyfileobj(source, copy, 16 << 20)
    return folder
