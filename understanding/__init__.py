"""Text to proposed changes, offline and by a model."""

from slots.moved import keep_old_paths

keep_old_paths()
