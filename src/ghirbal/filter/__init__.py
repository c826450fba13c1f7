"""Signals from one pass over Arrow buffers, and the presets that turn them into a decision."""
