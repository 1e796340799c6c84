"""The strip that shows a dictation."""
