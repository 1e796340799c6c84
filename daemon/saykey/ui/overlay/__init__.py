"""The strip that shows a dictation, and the child processes that draw it and play its sounds."""
