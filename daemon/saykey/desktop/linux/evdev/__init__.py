"""Hotkeys read from the kernel's input devices."""
