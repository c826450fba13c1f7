"""Exact and near duplicates, by MinHash on word 5-grams. docs/dedup.md describes the method."""
