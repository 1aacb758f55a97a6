"""API tokens. They are random, so a plain hash is enough to keep them."""

import hashlib
import secrets

from conversations.models import Token
from slots.platform import sql
from slots.platform.database import writing


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(token: Token) -> str:
    """Saves a new token, and returns its secret: the only time that it can be seen."""
    secret = f"sst_{secrets.token_urlsafe(32)}"
    token.digest, token.hint = _digest(secret), secret[:8]
    with writing():
        token.save()
    return secret


def find(secret: str) -> Token | None:
    return sql.first(Token, digest=_digest(secret), revoked_at=None)
