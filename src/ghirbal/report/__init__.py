"""One result, rendered as terminal text, JSON, HTML or a dataset card."""
