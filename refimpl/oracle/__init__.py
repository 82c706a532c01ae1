"""Check another implementation of the equations, a *port*, against this one: specs/oracle.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from refimpl.oracle.checking import as_tests, check
    from refimpl.oracle.operations import OPERATIONS
    from refimpl.oracle.remote import RemotePort
    from refimpl.oracle.traces.checking import check_trace

__all__ = ["OPERATIONS", "RemotePort", "as_tests", "check", "check_trace"]
_HOMES = dict(zip(__all__, ["operations", "remote", "checking", "checking", "traces.checking"]))


def __getattr__(name: str) -> Any:
    # On first use, so that the reference, the audit and the vectors need no Hypothesis.
    if name not in _HOMES:
        raise AttributeError(f"module 'refimpl.oracle' has no attribute {name!r}")
    return getattr(import_module(f"refimpl.oracle.{_HOMES[name]}"), name)
