"""A channel turns messages in and out, and does nothing else. Each is one folder."""
