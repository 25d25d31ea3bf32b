"""A part is one source's share of a lexicon."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile, content_hash


@dataclass(frozen=True)
class Credit:
    source: str
    licence: str


class Part(ArrayFile):
    """Holds arrays of one kind (vectors, wordnet, ...), with their source's credit and licence."""

    @classmethod
    def build(
        cls, kind: str, arrays: Mapping[str, np.ndarray], credit: Credit, **settings: Any
    ) -> Self:
        return cls.of(arrays, kind=kind, credit=asdict(credit), settings=settings)

    @classmethod
    def open(cls, path: Path, check_all: bool = False) -> Self:
        part = super().open(path, check_all)
        match part.header:
            case {"kind": str(), "settings": dict(), "credit": {"source": str(), "licence": str()}}:
                return part
        part.refuse("it is not a lexicon part")

    @property
    def kind(self) -> str:
        return str(self.header["kind"])

    @property
    def credit(self) -> Credit:
        return Credit(self.header["credit"]["source"], self.header["credit"]["licence"])

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.header["settings"])

    @property
    def hash(self) -> str:
        """Hash the content alone, so that rewording a credit disturbs no model."""
        return content_hash([self.header[key] for key in ("kind", "settings", "arrays")])[:16]

    def require_kind(self, kind: str) -> None:
        if self.kind != kind:
            raise StsError(
                f"{self.path or 'The lexicon part'} holds {self.kind}, where {kind} is needed."
            )

    def require_built_for(self, wordnet: "Part") -> None:
        if self.settings.get("wordnet") != wordnet.hash:
            raise StsError(
                f"The lexicon's part {self.kind} was built for another WordNet than "
                f"{wordnet.hash}. `sts lexicon build --wordnet` makes the two parts together."
            )
