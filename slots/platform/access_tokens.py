"""A short-lived token that a service gives for an app's keys. It is kept in the vault, where all workers find it."""

import datetime as dt
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from django.utils import timezone

from slots.platform import vault

Result = TypeVar("Result")
RENEW_EARLY = 300  # seconds, so that no token runs out on its way


@dataclass(frozen=True)
class AccessToken:
    service: str
    keys: str = field(repr=False)  # whatever it is given for, so that changed keys get a new one
    ask: Callable[[], tuple[str, float]]  # calls the service, and gives the token and its life in seconds
    is_dropped: Callable[[Exception], bool]  # whether an error says that the service no longer takes it

    @property
    def _name(self) -> str:
        return f"{self.service}.token:{hashlib.sha256(self.keys.encode()).hexdigest()}"

    def renew(self) -> str:
        """Asks for a new one, which proves the keys."""
        token, life = self.ask()
        vault.put(self._name, token, expires_at=timezone.now() + dt.timedelta(seconds=life - RENEW_EARLY))
        return token

    def use(self, call: Callable[[str], Result]) -> Result:
        """A token that the service has dropped early is renewed once."""
        if kept := vault.get(self._name):
            try:
                return call(kept)
            except Exception as error:
                if not self.is_dropped(error):
                    raise
        return call(self.renew())
