"""The denylist in force."""

from slots.denylist import BUILT_IN, Denylist


def current() -> Denylist:
    return BUILT_IN
