"""Semantic textual similarity, from 0 to 5, for pairs of English sentences."""

from sts_lib.errors import StsError
from sts_lib.models import Model, load

__all__ = ["Model", "StsError", "load"]
