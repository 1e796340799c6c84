"""The back ends for Windows."""
