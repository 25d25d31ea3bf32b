"""Tables of sentence pairs: finding files, telling their layout, reading and writing them."""
