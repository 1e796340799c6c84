"""Piper's voices. Piper is under the GPL, so only speaker.py imports it, in the voice's own worker."""
