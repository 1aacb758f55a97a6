"""Text as WeCom gives and takes it."""

import re

MAX_BYTES = 2048  # WeCom cuts a longer text without a word
# A reply to an earlier message comes with that message in front, as WeChat or WeCom spells it.
_QUOTE = re.compile(
    r"\A(?:「.*」|(?:这是一条引用/回复消息|This is a quote/reply).*)\s*\n(?:- ?){5,}\n(?=\s*\S)", re.DOTALL
)


def unquoted(text: str) -> str:
    """The user's own words. Those that they quote are often the bot's, and name every option."""
    return _QUOTE.sub("", text)


def inert(text: str) -> str:
    """WeCom turns `<a href>` in plain text into a link, and `<@name>` into a mention."""
    return re.sub(r"<(?=\s*/?a[\s>]|@)", "＜", text, flags=re.IGNORECASE)
