"""Builders that turn a public resource into a lexicon part."""
