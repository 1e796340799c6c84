"""The desktop, behind small interfaces."""
