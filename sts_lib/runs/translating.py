"""Any step, on texts that are first put into English."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from sts_lib.runs.engine import Step
from sts_lib.text.translation import Translator


def translated(step: Step, translator: Translator | None) -> Step:
    if translator is None:
        return step
    return replace(step, compute=partial(_compute_in_english, translator, step.compute))


def _compute_in_english(
    translator: Translator, compute: Callable[..., pa.Table], model: Any, a: Any, b: Any
) -> pa.Table:
    return compute(model, *translator.in_english(a, b))
