"""The error that a user can cure, the limits that raise it, and how it names a setting."""

import re
from collections.abc import Callable

MAX_PIXELS = 120_000_000
MAX_CHANNELS = 512
MAX_CLASSES = 255

_SETTING = re.compile(r'(?<= )([a-z][a-z0-9_]*)=(?:"([^"]*)"|(True|False)\b)')


class InputError(ValueError):
    """A file, array or parameter cannot be used. The message is one line: cause, then cure."""


def setting(name: str, value: object) -> str:
    """A setting as a message names it, which is as a keyword argument in Python.

    >>> print(setting("scale", "fit"), setting("invert", True))
    scale="fit" invert=True
    """
    return f"{name}={value}" if isinstance(value, bool) else f'{name}="{value}"'


def respell_settings(message: str, spell: Callable[[str, str | bool], str]) -> str:
    """The message with each `setting` in it as `spell(name, value)`, for another interface.

    It works on the text, so a message may first be wrapped in another, or cross from a worker.

    >>> respell_settings('give scale="fit" or invert=True', lambda name, value: f"{name}: {value}")
    'give scale: fit or invert: True'
    """

    def respelled(found: re.Match[str]) -> str:
        name, text, truth = found.groups()
        return spell(name, truth == "True" if truth else text)

    return _SETTING.sub(respelled, message)
