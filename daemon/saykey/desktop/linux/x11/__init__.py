"""X11 back ends."""
