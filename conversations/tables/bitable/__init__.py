"""Feishu's Bitable for forms and lists: whose keys, the month's budget of calls, events and the slow poll."""
