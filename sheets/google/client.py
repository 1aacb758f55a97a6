"""Requests to Google: signed in, paced, with a deadline, and with each failure turned into its cause."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from sheets.backend import Cause, Trouble
from slots.platform import outbound

if TYPE_CHECKING:
    from gspread import HTTPClient

API = "https://sheets.googleapis.com/v4/spreadsheets"
SCOPE = "https://www.googleapis.com/auth/spreadsheets"
TOKEN_URI = "https://oauth2.googleapis.com/token"  # whatever the key file says
TIMEOUT = (5, 20)  # seconds to connect, and to wait for the answer
MAX_KEY = 20_000

Kind = Literal["read", "write"]
# Waits until a request of this kind is within the quota. Unless told to insist, it may raise TryAgain instead.
Pace = Callable[[Kind, bool], None]


class NoSuchTab(Exception):
    pass


def parse_key(content: bytes) -> dict[str, str] | None:
    """What we need of a service account's key file, or None if it is not one."""
    try:
        info = json.loads(content[:MAX_KEY])
        key = {name: str(info[name]) for name in ("client_email", "private_key", "private_key_id")}
        _credentials(key)
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return key


def parse_address(text: str) -> tuple[str, int | None] | None:
    """A spreadsheet's id and its tab's, from the address in the browser or from the bare id."""
    found = re.search(r"/spreadsheets/(?:u/\d+/)?d/([\w-]{20,100})|^([\w-]{20,100})$", text.strip(), re.ASCII)
    tab = re.search(r"[#?&]gid=(\d{1,10})", text, re.ASCII)
    return (found[1] or found[2], int(tab[1]) if tab else None) if found else None


def _credentials(key: Mapping[str, str]) -> Any:
    from google.oauth2.service_account import Credentials

    return Credentials.from_service_account_info({**key, "token_uri": TOKEN_URI}, scopes=[SCOPE])


@lru_cache(maxsize=2)
def _connect(key: tuple[tuple[str, str], ...], relay: str) -> "HTTPClient":
    from google.auth.transport.requests import AuthorizedSession, Request
    from gspread import HTTPClient
    from requests import Session
    from requests.adapters import HTTPAdapter

    class Relayed(HTTPAdapter):
        def send(self, request: Any, *args: Any, **kwargs: Any) -> Any:
            request.url = relay + request.path_url
            return super().send(request, *args, **kwargs)

    credentials, signing_in = _credentials(dict(key)), Session()
    session = AuthorizedSession(credentials, auth_request=Request(signing_in), refresh_timeout=TIMEOUT[1])
    session.max_redirects = signing_in.max_redirects = 0
    for each in (session, signing_in) if relay else ():
        each.mount("https://", Relayed())
        each.trust_env = False
    client = HTTPClient(credentials, session)  # not its BackOffHTTPClient, which resends writes and never gives up
    client.set_timeout(TIMEOUT)
    return client


class Client:
    def __init__(self, key: Mapping[str, str], spreadsheet: str, pace: Pace, relay: str = "") -> None:
        """`relay` is an address that takes Google's place."""
        self._http, self.spreadsheet, self.pace = _connect(tuple(key.items()), relay), spreadsheet, pace

    def describe(self) -> Any:
        fields = "properties.title,sheets.properties(sheetId,title)"
        return self._send(lambda: self._http.fetch_sheet_metadata(self.spreadsheet, {"fields": fields}))

    def values(self, tab: int, *, entered: bool = False) -> list[list[Any]]:
        """The whole tab, asked for by its id, so that staff may rename it.

        As `entered`, it has formulas in place of their results, and dates as text in place of numbers.
        """
        url = f"{API}/{self.spreadsheet}/values:batchGetByDataFilter"
        body = {
            "dataFilters": [{"gridRange": {"sheetId": tab}}],
            "valueRenderOption": "FORMULA" if entered else "UNFORMATTED_VALUE",
            "dateTimeRenderOption": "FORMATTED_STRING" if entered else "SERIAL_NUMBER",
        }
        found = self._send(lambda: self._http.request("post", url, json=body).json()).get("valueRanges")
        if not found:
            raise NoSuchTab
        return found[0]["valueRange"].get("values", [])

    def update(self, requests: list[dict[str, Any]]) -> None:
        """All of them or none. It is never sent twice, since one that timed out may have been applied."""
        self._send(lambda: self._http.batch_update(self.spreadsheet, {"requests": requests}), writes=True)

    def _send(self, request: Callable[[], Any], *, writes: bool = False) -> Any:
        from google.auth.exceptions import RefreshError, TransportError
        from gspread.exceptions import APIError
        from requests import RequestException

        try:
            return request()
        except APIError as error:
            status, text = error.response.status_code, error.response.text  # its own `code` is -1 for an HTML body
            if status == 400 and "No grid with id" in text:
                raise NoSuchTab from None
            raise Trouble(_cause(status, text), maybe_written=writes and status >= 500) from None
        except RefreshError as error:
            raise Trouble(Cause.UNREACHABLE if error.retryable else Cause.BAD_KEY) from None
        except (RequestException, TransportError):
            raise Trouble(Cause.UNREACHABLE, maybe_written=writes) from None


def _cause(status: int, text: str) -> Cause:
    if status == 403:
        return Cause.API_OFF if "SERVICE_DISABLED" in text else Cause.NOT_SHARED
    named = {401: Cause.BAD_KEY, 404: Cause.NOT_FOUND, 429: Cause.QUOTA}
    return named.get(status, Cause.UNREACHABLE if outbound.is_passing(status) else Cause.REFUSED)
