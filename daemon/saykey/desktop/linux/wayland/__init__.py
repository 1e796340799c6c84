"""Back ends that speak to a Wayland compositor."""
