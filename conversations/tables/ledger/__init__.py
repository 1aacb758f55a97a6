"""What is staff's own in a table: a ledger that they kept before, their rows and columns, and rows marked New."""
