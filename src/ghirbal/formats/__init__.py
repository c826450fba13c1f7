"""A module per file format: batches in, batches out."""
