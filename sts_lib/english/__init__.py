"""Holds what is particular to English: word lists, quantities, spelling, stems and translation."""
