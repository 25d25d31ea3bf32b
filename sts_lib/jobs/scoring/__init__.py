"""Choosing a model, and adding its columns to a table."""
