"""Starting at login, and living under a service manager."""
