"""The denylist as administrators keep it: stored entries and their admin pages."""
