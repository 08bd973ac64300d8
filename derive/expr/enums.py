"""Before Python 3.12, naming a member of an enumeration takes five times as long as it need."""

from enum import Enum, EnumType
from typing import TypeVar

E = TypeVar("E", bound=type[Enum])

# The cause is a `__getattr__`, which slows every look-up even though members are found without it.
_METHODS = {name: value for name, value in vars(EnumType).items() if name != "__getattr__"}
_Direct = type("EnumType", (type,), _METHODS)


def quick(members: E) -> E:
    """For one whose members are named in inner loops."""
    if "__getattr__" in vars(EnumType):
        members.__class__ = _Direct  # type: ignore[method-assign]
    return members
