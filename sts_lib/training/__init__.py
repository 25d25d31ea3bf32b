"""From labelled pairs to a model, and the experiments that choose a recipe."""
