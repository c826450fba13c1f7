"""Exact and near duplicates, by MinHash on word 5-grams. docs/tasks/deduplicate.md describes the method."""

# FineWeb and AraMix both draw the line here.
SIMILARITY = 0.75
MEANING = "An exact or near copy of another document."
