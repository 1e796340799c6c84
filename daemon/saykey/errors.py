"""The one kind of error that is shown to people."""


class SaykeyError(Exception):
    """A failure whose message names the cause and the way out. It is shown with no traceback."""
