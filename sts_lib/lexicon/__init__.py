"""Stores everything known about words as flat arrays, and looks words up in them."""
