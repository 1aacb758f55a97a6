"""Keeps each form's table and its tickets in step. Other apps call `conversations.tables.sync`."""
