"""Back ends on D-Bus, shared by X11 and Wayland."""
