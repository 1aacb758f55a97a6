"""What every app stands on, and that is not about forms: transactions, roles, rate limits and the like."""
