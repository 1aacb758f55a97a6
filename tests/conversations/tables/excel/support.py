from conversations.tables import sync


def read(bot):
    return sync.read_edits(bot.form, confirming=False)
