"""The denylist: what is cut out of users' text, and what a form may not ask for. Pure."""

from slots.denylist.entries import BUILT_IN, Denylist, Entry, Redacted

__all__ = ["BUILT_IN", "Denylist", "Entry", "Redacted"]
