"""Rules that measure a batch of texts, and the presets that turn their signals into a decision."""
