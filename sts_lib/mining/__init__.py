"""The jobs `mine` and `dedup`: their outputs, records and messages."""
