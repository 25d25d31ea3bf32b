"""Aligns the words of two texts in any languages, through shared vectors and English glosses."""
