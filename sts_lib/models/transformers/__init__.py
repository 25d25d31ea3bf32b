"""Encoders and cross-encoders, through sentence-transformers, which is imported on first use."""
