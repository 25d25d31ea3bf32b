"""Claiming, resuming and publishing an output, and its run record."""
