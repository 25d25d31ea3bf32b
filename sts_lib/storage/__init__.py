"""Where files are kept: local paths and object stores, behind one protocol."""
