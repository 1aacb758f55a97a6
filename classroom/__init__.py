"""Teaching pages: assignments, grading, labs and the quiz."""

from slots.moved import keep_old_paths

keep_old_paths()
