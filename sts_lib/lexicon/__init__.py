"""Everything known about words, as flat arrays: the stored format, and look-ups in it."""
