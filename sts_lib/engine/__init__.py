"""Steps over splits, stages that can be resumed, and the engine that needs no Java."""
