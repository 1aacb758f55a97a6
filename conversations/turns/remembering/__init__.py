"""Preferences in a conversation: learning from done tickets, offering, and talking about them."""
