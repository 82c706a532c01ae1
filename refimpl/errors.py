"""The error that a user can cure, and the limits that raise it."""

MAX_PIXELS = 120_000_000
MAX_CLASSES = 255


class InputError(ValueError):
    """A file, array or parameter cannot be used. The message is one line: cause, then cure."""
