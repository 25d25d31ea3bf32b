"""Builds the lexicon part `multilingual` from translations and a pretrained vocabulary."""
