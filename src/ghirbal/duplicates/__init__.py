"""Exact and near duplicates, by MinHash on word 5-grams. docs/dedup.md describes the method."""

# FineWeb and AraMix both draw the line here.
SIMILARITY = 0.75
MEANING = "Another document stands for it."
