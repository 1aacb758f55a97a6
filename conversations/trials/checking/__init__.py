"""Four conversations made from a form's own fields, played through the real reader and engine. Nothing is stored."""

from conversations.trials.checking.plays import TITLES, Result, check

__all__ = ["TITLES", "Result", "check"]
