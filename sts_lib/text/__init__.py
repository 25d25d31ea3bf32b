"""Turns bytes into word ids, in any language: it checks, normalises and splits them."""
