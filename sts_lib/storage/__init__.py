"""Local paths and object stores stand behind one protocol."""
