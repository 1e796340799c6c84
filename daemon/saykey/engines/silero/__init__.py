"""Silero's voice detector."""
