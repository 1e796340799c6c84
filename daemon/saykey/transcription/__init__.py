"""Audio in, text out. It knows no desktop."""
