"""Forgetting a user, one field, or whatever is past its retention period, down to the bytes."""
