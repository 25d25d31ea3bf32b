"""Claim, resume and publish an output, and its run record."""
