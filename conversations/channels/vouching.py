"""Whose id a channel vouches for. A list's `id_column` matches only such a user."""

from collections.abc import Callable

from conversations.models import Conversation
from slots.lists.narrowing import own_row
from slots.lists.uses import forms_with_lists

GUEST = "guest-"  # begins the id of a user of the chat box whom its site has not signed for
LOGIN = "login:"  # on the chat page, stands before the name that somebody has logged in with

by_service: dict[str, Callable[[Conversation], str]] = {}  # by kind; `interface.register` fills it


def is_listed(user: str) -> bool:
    """Whether any form would know this id."""
    return any(own_row(field, user) for form in forms_with_lists() for field in form.list_fields)


def vouched_id(conversation: Conversation) -> str:
    """Empty for anybody whose id is only a cookie's, or a stranger's at a chat service."""
    user, kind = conversation.user, conversation.channel.partition(":")[0]
    match kind:
        case "api":
            return user
        case "embed":
            return "" if user.startswith(GUEST) else user
        case "web":
            return user.removeprefix(LOGIN) if user.startswith(LOGIN) else ""
    return by_service[kind](conversation) if kind in by_service else ""
