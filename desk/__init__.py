"""Staff pages: the live board, the handoff inbox and each ticket's timeline."""
