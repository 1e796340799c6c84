"""The checks of `saykey doctor` that are not the desktop's own."""
