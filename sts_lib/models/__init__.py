"""Recipes, selection, learners, storage, and the Model object."""

from sts_lib.models.model import Model, annotation_schema, load

__all__ = ["Model", "annotation_schema", "load"]
