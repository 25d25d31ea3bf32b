"""Finding the similar texts in a list, for any engine and any model that embeds."""
