"""Calls to Google's APIs, with their rate limits and their ways of saying that something has expired."""

import random
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from core.errors import BadInput, Unavailable
from core.memory.records import derived_id
from core.ports.feeds import Lapsed
from infra.feeds.google.grant import Grant

if TYPE_CHECKING:
    from requests import Response, Session

TIMEOUT = 60  # seconds
TRIES, FIRST_PAUSE, LONGEST_PAUSE = 8, 1.0, 32.0  # they outlast the minute by which Gmail counts
_PASSING = ("rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED", "Precondition check failed")
_SWITCHED_OFF = ("accessNotConfigured", "SERVICE_DISABLED")
_HOSTS = {"gmail": "gmail", "calendar": "www", "v1": "people", "revoke": "oauth2"}  # by a path's first part
_LAPSED = (
    "Google no longer lets me read your account: the access was revoked, or has expired. "
    "Run `farley connect google` to sign in again."
)

Params = Mapping[str, Any]


class Gone(Exception):
    """What was asked for is deleted, or the token for the changes has expired."""


class Api:
    """`url` stands in for all of Google's hosts, if it is given."""

    def __init__(self, grant: Grant, url: str = "") -> None:
        self.grant, self._url = grant, url.rstrip("/")

    def id_of(self, *part: object) -> str:
        """A feed's id, which stays the same when the owner signs in again."""
        return derived_id("google", self.grant.account, *part)

    def get(self, path: str, params: Params | None = None) -> Any:
        """Waits longer and longer while Google is busy. Raises Gone, Lapsed, BadInput or Unavailable."""
        from google.auth.exceptions import GoogleAuthError, RefreshError
        from requests import RequestException

        for tried in range(TRIES):
            try:
                response = self._session.get(self._address(path), params=params, timeout=TIMEOUT)
                if response.ok:
                    return response.json()
            except RefreshError as error:
                is_refused = not error.retryable and any(isinstance(one, dict) for one in error.args)
                raise Lapsed(_LAPSED) if is_refused else Unavailable("Google's sign-in is down.") from None
            except (RequestException, GoogleAuthError):
                raise Unavailable("Google can't be reached. The next try goes on from here.") from None
            _refuse_unless_busy(response)
            time.sleep(_pause(response, tried) if tried + 1 < TRIES else 0)
        raise Unavailable("Google is limiting requests, or is down. The next try goes on from here.")

    def pages(self, path: str, params: Params) -> Iterator[Any]:
        page = self.get(path, params)
        yield page
        while token := page.get("nextPageToken"):
            yield (page := self.get(path, {**params, "pageToken": token}))

    def revoke(self) -> None:
        """Ends the grant. One that has ended already is no failure."""
        import requests

        try:
            response = requests.post(
                self._address("revoke"), {"token": self.grant.refresh_token}, timeout=TIMEOUT
            )
        except requests.RequestException:
            raise Unavailable("Google can't be reached, so nothing was changed. Try again.") from None
        if response.status_code not in (200, 400):
            raise Unavailable(
                f"Google failed (HTTP {response.status_code}), so nothing was changed. Try again."
            )

    def _address(self, path: str) -> str:
        host = _HOSTS[path.partition("/")[0]]
        return f"{self._url}/{path}" if self._url else f"https://{host}.googleapis.com/{path}"

    @cached_property
    def _session(self) -> "Session":
        from google.auth.transport.requests import AuthorizedSession
        from google.oauth2.credentials import Credentials

        client = self.grant.model_dump(include={"client_id", "client_secret", "refresh_token", "token_uri"})
        return AuthorizedSession(Credentials(None, **client))  # type: ignore[no-untyped-call]


def _refuse_unless_busy(response: "Response") -> None:
    status, said = response.status_code, response.text
    if status == 429 or status >= 500 or any(reason in said for reason in _PASSING):
        return
    if status in (404, 410) or "EXPIRED_SYNC_TOKEN" in said:
        raise Gone
    if any(reason in said for reason in _SWITCHED_OFF):
        raise BadInput("its API is switched off. Enable it in the OAuth client's Google Cloud project.")
    if "Mail service not enabled" in said:
        raise BadInput("This account has no Gmail. Connect again with --client, and untick mail.")
    if status == 401:
        raise Lapsed(_LAPSED)
    raise Unavailable(
        f"Google refused a request (HTTP {status}). If that lasts, run `farley connect google --client FILE`."
    )


def _pause(response: "Response", tried: int) -> float:
    asked = response.headers.get("Retry-After", "")
    return min(int(asked) if asked.isdecimal() else FIRST_PAUSE * (2**tried + random.random()), LONGEST_PAUSE)
