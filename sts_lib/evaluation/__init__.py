"""Labelled data sets, and how models are trained and measured on them."""
