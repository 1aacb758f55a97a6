"""What other systems hear of a ticket: the webhook action, and the notice of a handoff."""
