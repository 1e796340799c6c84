"""The back ends for macOS."""
