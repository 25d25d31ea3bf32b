"""The jobs `score`, `featurize`, `filter`, `mine`, `dedup` and `report`, for both engines."""
