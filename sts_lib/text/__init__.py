"""From bytes to word ids, in any language: checking, normalising and tokens."""
