"""One HTML page about a scored corpus, made from counts and a few rows."""
