"""An outside program translates Spanish texts, which are then scored as English (Jimenez §9)."""

import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.text.pairs import MAX_BYTES, text_columns

DEFAULT_TIMEOUT = 600
SPANISH_LOG_ODDS = 2
"""A name or a number is about as likely in either language, and is left alone."""

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def _apertium(mode: str) -> tuple[list[str], str]:
    """End texts with a blank line, since rules reach across a line's end. -u puts no * on names."""
    if not re.fullmatch(r"(spa-eng|es-en)\w*", mode):
        raise StsError(f"Apertium's mode for Spanish to English is spa-eng, not {mode!r}.")
    return ["apertium", "-u", mode], "\n\n"


def _command(line: str) -> tuple[list[str], str]:
    try:
        return shlex.split(line), "\n"
    except ValueError as error:
        raise StsError(f"Cannot split the translator's command into words: {error}.") from error


# From what follows the colon to a program's arguments, and the mark that ends each text.
TRANSLATORS: dict[str, Callable[[str], tuple[list[str], str]]] = {
    "apertium": _apertium,
    "command": _command,
}


@dataclass(frozen=True)
class Translator:
    """Runs a program once a batch, with no shell. Texts reach it on standard input alone."""

    spec: str
    arguments: tuple[str, ...]
    ending: str
    timeout: float

    @classmethod
    def of(cls, spec: str, timeout: float = DEFAULT_TIMEOUT) -> Self:
        kind, _, detail = spec.partition(":")
        if kind not in TRANSLATORS or not detail.strip():
            raise StsError(f"--translate takes apertium:spa-eng or command:PROGRAM, not {spec!r}.")
        arguments, ending = TRANSLATORS[kind](detail)
        translator = cls(spec, tuple(arguments), ending, timeout)
        if not shutil.which(arguments[0]):
            raise translator._missing("it is not a program on the PATH")
        return translator

    def in_english(
        self, a: Any, b: Any, counts: Counter[str] | None = None
    ) -> tuple[pa.Array, pa.Array]:
        """Return the two columns, with every Spanish text translated, whichever side it is on.

        The `texts` and the `translated_texts` are added to `counts`.
        """
        sides = [side.to_pylist() for side in text_columns(a, b)]
        distinct = dict.fromkeys(text for side in sides for text in side)
        spanish = {text: line for text in distinct if (line := _spanish_line(text))}
        if counts is not None:
            sent = sum(text in spanish for side in sides for text in side)
            counts.update(texts=sum(map(len, sides)), translated_texts=sent)
        english = dict(zip(spanish, self.translate(list(spanish.values())), strict=True))
        a, b = (pa.array([english.get(x, x) for x in side], pa.large_binary()) for side in sides)
        return a, b

    def translate(self, lines: Sequence[str]) -> list[bytes]:
        if not lines:
            return []
        output = self._run("".join(line + self.ending for line in lines).encode())
        ending = self.ending.encode()
        translated = output.removesuffix(ending).split(ending) if output else []
        if len(translated) != len(lines):
            raise StsError(
                f"The translator {self.spec} was given {len(lines):,} lines and gave back "
                f"{len(translated):,}. It must write one line for each that it reads."
            )
        return translated

    def _run(self, text: bytes) -> bytes:
        try:
            done = subprocess.run(
                self.arguments, input=text, capture_output=True, timeout=self.timeout
            )
        except OSError as error:
            raise self._missing(error.strerror or str(error)) from error
        except subprocess.TimeoutExpired as error:
            raise StsError(
                f"The translator {self.spec} did not finish a batch in {self.timeout:g} s. It must "
                "exit at the end of its input. If it is just slow, raise --translate-timeout."
            ) from error
        if done.returncode:
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-300:]
            raise StsError(
                f"The translator {self.spec} failed with status {done.returncode}: "
                f"{said or 'it gave no reason.'}"
            )
        return done.stdout

    def _missing(self, reason: str) -> StsError:
        is_apertium = "apertium" in self.arguments
        packages = " (on Debian: apertium and apertium-eng-spa)" if is_apertium else ""
        return StsError(
            f"Cannot run the translator {self.arguments[0]}: {reason}. "
            f"Install it{packages} wherever the job runs, on Spark's executors too."
        )


def _spanish_line(raw: bytes | None) -> str | None:
    """Return the text as one line if it is Spanish. One that cannot be scored keeps its problem."""
    if not raw or len(raw) > MAX_BYTES:
        return None
    try:
        line = _BREAKS.sub(" ", raw.decode()).strip()
    except UnicodeDecodeError:
        return None
    likelihood = dict(_identifier().rank(line))
    return line if likelihood["es"] - likelihood["en"] > SPANISH_LOG_ODDS else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(["en", "es"])
    return identifier
