"""Recipes, selection, learners, storage, the Model object, and transformers."""

from sts_lib.models.loading import load
from sts_lib.models.model import Model
from sts_lib.pair_model import PairModel

__all__ = ["Model", "PairModel", "load"]
