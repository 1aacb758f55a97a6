"""What to collect: forms, field types and their parsers, and the denylist."""

from slots.moved import keep_old_paths

keep_old_paths()
