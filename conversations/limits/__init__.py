"""Limits across tickets, as stored: who holds which place, and the waiting list. The rules are in `engine.places`."""
