"""Each file format has a module here, and so does each guess about a text file."""
