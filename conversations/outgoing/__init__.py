"""What goes to other systems: the outbox, and the webhook action and the notices that travel through it."""
