"""What goes to other systems: the outbox, and the webhooks and notices that travel through it."""
