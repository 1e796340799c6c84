"""The daemon: settings, models, dictation and the desktop, wired together."""
