"""Text to proposed changes, offline and by a model."""
