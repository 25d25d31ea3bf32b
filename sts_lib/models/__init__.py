"""Recipes, selection, learners, storage, and the Model object."""

from sts_lib.models.model import Model, load
from sts_lib.models.protocol import PairModel

__all__ = ["Model", "PairModel", "load"]
