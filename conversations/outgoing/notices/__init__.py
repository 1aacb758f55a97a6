"""Telling the right person about a ticket: by mail, a group robot, a webhook or the form's chat channel."""

from conversations.outgoing.notices.sending import register, send_test

__all__ = ["register", "send_test"]
