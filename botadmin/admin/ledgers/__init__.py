"""Starting from a ledger that an office already keeps: as a new form, or as the table of one that exists."""
