"""A table in Feishu's Bitable. Calls are counted by the month, so only what has changed is read."""
