"""A lexicon is a folder of parts, one file each, laid over the shipped one."""

from collections.abc import Mapping
from pathlib import Path

from sts_lib.errors import StsError
from sts_lib.lexicon.part import Part

SHIPPED_LEXICON = Path(__file__).parents[1] / "data" / "lexicon"
SUFFIX = ".arrow"


def part_files(folder: Path | None = None) -> dict[str, Path]:
    """Find each part's file: those of `folder`, and the shipped ones that it does not replace."""
    files = {path.stem: path for path in sorted(SHIPPED_LEXICON.glob(f"*{SUFFIX}"))}
    if folder is not None:
        own = {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}
        if not own:
            raise StsError(
                f"{folder} is not a lexicon: it has no {SUFFIX} file. Make one with `sts "
                "lexicon build`."
            )
        files |= own
    return files


def open_part(name: str, files: Mapping[str, Path]) -> Part:
    if name not in files:
        raise StsError(
            f"The lexicon has no part named {name}; it has {', '.join(files) or 'none'}. "
            "Name the folder that has it with --lexicon."
        )
    return Part.open(files[name])
