"""Computes the features of Sagan (SemEval-2012): eight WordNet measures."""
