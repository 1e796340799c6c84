"""Back ends on the XDG desktop portals."""
