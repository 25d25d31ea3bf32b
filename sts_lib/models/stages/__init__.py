"""The stages of a model that are fitted to labels, in the order in which they run."""

from sts_lib.models.stages.comparer import Comparer
from sts_lib.models.stages.reader import Reader
from sts_lib.models.stages.stage import Stage
from sts_lib.models.stages.tuning import Tuning

STAGES: dict[str, type[Stage]] = {"tuning": Tuning, "reader": Reader, "comparer": Comparer}
"""A recipe turns each on by a table of its name. Every recipe then ends with `Learning`."""
