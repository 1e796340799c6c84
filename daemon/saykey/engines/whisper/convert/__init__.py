"""Converts a Transformers checkpoint."""
