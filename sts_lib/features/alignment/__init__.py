"""Aligns words: finds which answers which, the conflicts between them, and features of both."""
