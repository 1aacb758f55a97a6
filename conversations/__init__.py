"""The engine, the inbox, the turn, the journal and the channels."""

from slots.moved import keep_old_paths

keep_old_paths()
