"""A module for each file format, and for telling one dialect of text from another."""
