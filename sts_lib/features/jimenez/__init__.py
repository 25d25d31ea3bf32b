"""Computes the features of Jimenez (SemEval-2016): six cardinalities and their ratios."""
