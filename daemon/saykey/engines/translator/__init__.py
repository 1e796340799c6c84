"""Translators of text: Opus-MT and other Marian models, and T5."""
