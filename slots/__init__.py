"""What to collect: forms, field types and their parsers, and the denylist."""
