"""What is staff's own in a table: a ledger that they kept before, their rows and columns, and rows marked New."""


def upload_stem(slug: str) -> str:
    """How an uploaded ledger's name begins in the data folder. No slug has a space, so no other table has it."""
    return f"{slug} (ledger)"
