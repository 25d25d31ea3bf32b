"""Finding a benchmark's items in other texts, copied or reworded.

`letters` reads texts without their case, spacing, punctuation and markup. In those letters,
`copies` finds the items that are there word for word, and `rewordings` finds the passages that
share enough words with an item to be worth scoring. `finder` runs both, and `judge` asks the model.
"""
