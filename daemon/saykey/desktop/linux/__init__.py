"""Linux: X11 and Wayland."""
